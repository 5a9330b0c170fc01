"""Bars, padding, crops and shapes."""

from pathlib import Path

import pytest

BOXED = "pad=320:240:0:30"


@pytest.fixture
def make(studio):
    """Filters three frames of 320x180."""
    studio.write("wide.y4m", studio.pan(3, (320, 180)))

    def filtered(name, filters="null", options=""):
        return studio.ffmpeg("wide.y4m", f"-vf {filters} {options}", name)

    return filtered


def details(result, side):
    return {step["step"]: step["detail"] for step in result.log["run"][side]["conformed"]}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("null", BOXED),
        ("null", "pad=400:180:40:0"),
        ("null", "pad=400:240:10:20"),
        ("null", "pad=384:216:32:18"),  # the shape stays
        ("null", "pad=320:182"),
        ("null", "pad=336:192,fillborders=0:16:0:12:smear"),
        ("null", "pad=320:184,fillborders=0:0:0:4:fixed:green"),
        (BOXED, "pad=400:180:40:0"),
        (BOXED, "pad=320:200:0:10"),
        (BOXED, BOXED),
        ("null", "null"),
    ],
)
def test_bars_and_padding_on_either_input(studio, make, ours, theirs):
    a, b = make("a.y4m", ours), make("b.y4m", theirs)
    for ref, dis in (a, b), (b, a):
        result = studio.run(ref, dis, "--crop", "auto", "-o", "log.xml")
        assert (result.least, result.codes) == (60, [])
        assert 'qualityWidth="320" qualityHeight="180"' in Path("log.xml").read_text()


@pytest.mark.parametrize(
    ("filters", "crop"),
    [
        ("scale=160:90,pad=160:120:0:14", "160:90:0:14"),
        ("scale=160:90,pad=160:96,fillborders=0:0:0:6:smear", "160:90:0:0"),
        ("scale=224:126,pad=320:126:48:0", "224:126:48:0"),
    ],
)
def test_a_lossy_rung_with_bars(studio, make, filters, crop):
    dis = make("dis.mp4", filters, studio.LOSSY)
    found = studio.run("wide.y4m", dis, "--crop", "auto")
    assert (details(found, "distorted")["crop"], found.codes) == (crop, [])
    assert found.psnr == studio.run("wide.y4m", dis, "--crop-dis", crop).psnr


def test_common_bars_go_after_scaling(studio, make):
    ref, dis = make("ref.y4m", BOXED), make("dis.y4m", f"{BOXED},scale=222:166")
    options = "-vf scale=320:240:flags=bicubic+accurate_rnd+bitexact,crop=320:180:0:30"
    result = studio.run(ref, dis, "--crop", "auto")
    assert result.steps == [["bars"], ["size", "bars"]]
    assert result.psnr == studio.run("wide.y4m", studio.ffmpeg(dis, options, "up.y4m")).psnr


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("drawbox=0:0:320:60:black:fill", "drawbox=0:0:320:60:black:fill,scale=160:90"),  # night
        (BOXED, f"{BOXED},drawbox=100:228:40:6:white:fill"),  # a subtitle in the encode's bar
        ("null", "scale=320:176,setsar=44/45"),  # scaled by a little, not cropped
    ],
)
def test_what_is_no_bar_stays(studio, make, ours, theirs):
    ref, dis = make("ref.y4m", ours), make("dis.y4m", theirs)
    assert studio.run(ref, dis, "--crop", "auto").psnr == studio.run(ref, dis).psnr


def test_a_pipe_is_cropped_by_guess(studio, make):
    data = Path(make("boxed.y4m", BOXED)).read_bytes()
    result = studio.run("wide.y4m", "-", "--crop", "auto", input=data)
    assert (result.least, result.codes) == (60, ["crop"])
    assert "a pipe cannot be examined" in result.err


def test_each_encode_has_its_own_crop(studio, make):
    ref = make("ref.y4m", BOXED)
    filters = ["crop=240:180", f"{BOXED},scale=160:120", "null", "pad=400:180:40:0"]
    encodes = [make(f"{n}.mp4", chain, studio.LOSSY) for n, chain in enumerate(filters)]
    encodes.append(make("left.mp4", "crop=240:180:0:0", studio.LOSSY))
    summary = studio.assert_independent(ref, encodes, "--crop", "auto", "-o", "page.html")
    assert "of several sizes" in summary


def test_crops_by_hand(studio, make):
    dis = make("dis.y4m", BOXED)
    result = studio.run("wide.y4m", dis, "--crop-ref", "100:80:20:10", "--crop-dis", "100:80:20:40")
    assert (result.least, result.steps) == (60, [["crop"], ["crop"]])
    result = studio.run("wide.y4m", dis, "--crop-dis", "320:180:2:0", status=2)
    assert "dis.y4m: the crop 320:180:2:0 is not within 320x240" in result.err


def test_stretching(studio, make):
    dis = make("dis.y4m", "scale=176:144,setsar=1")
    assert "--stretch" in studio.run("wide.y4m", dis, status=2).err
    up = studio.ffmpeg(
        dis, "-vf scale=320:180:flags=bicubic+accurate_rnd+bitexact,setsar=1", "up.y4m"
    )
    result = studio.run(up, dis, "--stretch")
    assert (result.least, result.codes, result.steps) == (60, [], [[], ["size"]])
    assert studio.run(up, up, "--size", "200x200", "--stretch").least == 60
    boxed = make("boxed.y4m", BOXED)
    result = studio.run(boxed, dis, "--stretch", "--crop", "auto")
    assert (details(result, "reference"), result.codes) == ({"crop": "320:180:0:30"}, [])
