"""The HTML report, in a browser."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browser import Browser

PSNR = ("-n", "--feature", "psnr")
PAGE = Path("report.html")


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(run, chromium):
    def show(*args, **kwargs):
        run(*args, "-o", PAGE, **kwargs)
        chromium.open(PAGE)
        assert chromium.complaints() == []
        return chromium

    yield show
    assert chromium.complaints() == []


def point(page, seconds):
    """Where a time lies on the screen."""
    return page(
        "{ timeline.canvas.scrollIntoView(); const box = timeline.canvas.getBoundingClientRect();"
        f"[box.left + timeline.x({seconds}), box.top + 100] }}"
    )


def drag(page, start, end):
    for kind, seconds in (("Pressed", start), ("Moved", end), ("Released", end)):
        page.mouse(kind, *point(page, seconds), clicks=1)


def test_ladders_and_the_choice_of_score(show, ladders):
    page = show(*PSNR, *ladders)
    assert "\u221250.00%" in page.text("#bd-rates")
    assert "from 30.07 to 42.11 (67% overlap)" in page.text("#bd-rates")
    assert page("rateChart.points.length") == 7
    page("$('#show-all').click()")
    page.mouse("Moved", *point(page, 0.041))
    assert "old8.y4m\n30.07" in page.text("#timeline .tip")
    page("$('#encodes input').click(); $('#score').value = 'psnr_cb'; $('#score').onchange()")
    page.mouse("Moved", *point(page, 0.079))
    assert page.text("#timeline .tip").count("60.00") == 6


def test_the_rate_chart_plots_the_clips_own_score(show, run, write_clip):
    write_clip("ref.y4m", [0] * 4)
    write_clip("burst.y4m", [1, 1, 1, 60])
    write_clip("steady.y4m", [8] * 4)
    flags = ["-n", "--feature", "xpsnr", "--align", "index"]
    flags += ["-d", "burst.y4m", "--bitrate", "100k", "-d", "steady.y4m", "--bitrate", "200k"]
    own = [encode["aggregate_metrics"]["xpsnr_avg_y"] for encode in run.log(*flags)["encodes"]]
    page = show(*flags, "--bitrate-at", f"xpsnr_y={sum(own) / 2}")
    assert "at 141 kb/s" in page.text("#bd-rates")
    expected = page(f"{own}.map((score) => rateChart.y(score))")
    assert page("rateChart.points.map(({ y }) => y)") == pytest.approx(expected, abs=0.1)


def test_a_two_hour_film_keeps_its_one_bad_frame(show, write_clip):
    errors = np.random.default_rng(1).integers(1, 4, 172_800)
    errors[100_000] = 51
    write_clip("ref.y4m", [0] * len(errors), "24:1", (8, 8))
    write_clip("dis.y4m", errors, "24:1", (8, 8))
    page = show(*PSNR, "--threads", 1, "--align", "index")
    assert PAGE.stat().st_size < 1.5e6
    bad = 100_000 / 24
    assert page(
        f"timeline.pen.getImageData(timeline.x({bad}) - 1, timeline.y(16), 3, 1)"
        ".data.some((value, i, data) => i % 4 == 2 && value > data[i - 2] + 30)"
    )
    for reach in (200, 8, 0.5):
        drag(page, bad - reach, bad + reach)
        assert page("timeline.xRange") == pytest.approx([bad - reach, bad + reach], abs=reach / 10)
    page.mouse("Moved", *point(page, bad))
    assert page.text("#timeline .tip") == "1:09:26.667 \xb7 reference frame 100000\ndis.y4m\n13.98"
    for kind in ("Pressed", "Released"):
        page.mouse(kind, *point(page, bad), clicks=2)
    assert page("timeline.xRange") == pytest.approx([0, 172_799 / 24], abs=1e-3)


def click(page, selector, text):
    nodes = f"[...document.querySelectorAll('{selector} button')]"
    page(f"{nodes}.find((button) => button.innerText.startsWith('{text}')).click()")


def column(page, heading):
    rows = page(
        "[...$('#encodes table').rows].map((row) => [...row.cells].map((c) => c.innerText))"
    )
    return [row[rows[0].index(heading)].strip() for row in rows[1:]]


def seen(page, share):
    """The viewer's colour at a share of its width, half-way down."""
    return page(
        f"""(async () => {{
            for (const {{ layer }} of viewer.panes(1)) await viewer.image(layer).decode();
            viewer.draw();
            const {{ canvas }} = viewer, pen = new OffscreenCanvas(1, 1).getContext("2d");
            pen.drawImage(canvas, Math.round(-{share} * canvas.width), -(canvas.height >> 1));
            return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
        }})()"""
    )


def test_the_viewer_shows_the_worst_frame_in_every_way(show, write_clip):
    write_clip("ref.y4m", [0] * 4, size=(1400, 300))
    write_clip("dis.y4m", [1, 2, 20, 3], size=(1400, 300))
    page = show(*PSNR)
    reference, encode = (pytest.approx([level] * 3, abs=2) for level in (130, 154))
    assert [seen(page, 0.45), seen(page, 0.55)] == [reference, encode]
    x, y = page(
        "{ viewer.canvas.scrollIntoView(); const box = viewer.canvas.getBoundingClientRect();"
        "[box.left + box.width * 0.6, box.top + 100] }"
    )
    page.mouse("Moved", x, y)
    assert [seen(page, 0.55), seen(page, 0.65)] == [reference, encode]
    click(page, "#views", "Flip")
    assert seen(page, 0.5) == encode
    for kind in ("Pressed", "Released"):
        page.mouse(kind, x, y, clicks=1)
    assert seen(page, 0.5) == reference
    click(page, "#views", "Difference")
    assert seen(page, 0.5) == pytest.approx([4 * 24] * 3, abs=2)
    click(page, "#views", "Map: squared_error")
    assert seen(page, 0.5) == pytest.approx([255, 255, 176], abs=3)
    assert "200 or more" in page.text("#caption")

    assert page("viewer.size") == [700, 150]
    click(page, "#areas", "Worst part")
    click(page, "#zooms", "4")
    seen(page, 0.5)
    assert page("viewer.size") == [4 * 640, 4 * 300]


def test_chroma_has_its_own_worst_frame(show, clip):
    pictures = clip()
    pictures.frames[1][0] ^= 8
    pictures.frames[3][2] ^= 8
    Path("dis.y4m").write_bytes(pictures.y4m())
    page = show(*PSNR)
    assert "psnr_cr 30.07 0:00.120" in page.text("#frames")
    click(page, "#frames", "psnr_cr")
    assert "Map: squared_error_cr" in page.text("#views")


def test_many_encodes_are_judged_sorted_and_drawn_by_resolution(show, write_clip):
    write_clip("ref.y4m", [0] * 4, size=(32, 32))
    flags = ["--align", "index"]
    rungs = {(32, 2): 900, (32, 4): 400, (32, 8): 390, (32, 30): 300}
    rungs |= {(16, 6): 500, (16, 10): 200, (16, 16): 100}
    for (side, error), rate in rungs.items():
        write_clip(f"{side}p{error}.y4m", [error] * 4, size=(side, side))
        flags += ["-d", f"{side}p{error}.y4m", "--bitrate", f"{rate}k"]
    page = show(*PSNR, *flags, "--fail-under", "psnr_y=29", status=3)
    assert page.text("#verdict .badge") == "FAIL"
    assert "4 of 7 encodes pass. The smallest that passes is 32p8.y4m" in page.text("#verdict")
    assert column(page, "verdict") == ["PASS"] * 3 + ["FAIL", "PASS", "FAIL", "FAIL"]
    assert column(page, "hull") == ["on", "on", "under", "dominated", "dominated", "on", "on"]
    assert column(page, "encode")[4] == "16p6.y4m\ndominated by 32p4.y4m"
    assert page("series.map((one) => one.name)") == ["16\xd716", "32\xd732"]
    hull = page("rateChart.hulls[0].map((point) => point.encode.name)")
    assert hull == ["16p16.y4m", "16p10.y4m", "32p4.y4m", "32p2.y4m"]

    click(page, "#encodes th", "bitrate")
    assert column(page, "bitrate") == [f"{rate} kb/s" for rate in sorted(rungs.values())]
    click(page, "#encodes th", "bitrate")
    assert column(page, "encode")[0] == "32p2.y4m"
    assert page("timeline.curves().length") == 4
    page("$('#show-all').click()")
    assert page("timeline.curves().length") == 7
    assert show(*PSNR, *flags, "--fail-under", "psnr_y=9").text("#verdict .badge") == "PASS"
    assert show(*PSNR, *flags)("$('#verdict').hidden")


def test_the_timeline_shows_freezes_and_gates(show, clip):
    Path("ref.y4m").write_bytes(clip(frames=24).y4m())
    dropped = ["-vf", "select='not(between(n,8,13))'", "-fps_mode", "passthrough"]
    subprocess.run(["ffmpeg", "-i", "ref.y4m", *dropped, "-c:v", "ffv1", "dis.mkv"], check=True)
    flags = (*PSNR, "-d", "dis.mkv", "--align", "time")
    for missing, text in (("hold", "freeze"), ("skip", "gap")):
        page = show(*flags, "--missing", missing, "--fail-under", "psnr_y.min=70", status=3)
        for frame, at_fault in ((7, False), (8, True), (13, True), (14, False)):
            page.mouse("Moved", *point(page, frame / 25))
            assert (text in page.text("#timeline .tip")) == at_fault
    assert page(
        "timeline.pen.getImageData(timeline.box.right - 20, Math.round(timeline.y(70)), 9, 1)"
        ".data.some((value, i, data) => i % 4 == 0 && value > data[i + 1] + 80)"
    )


def test_warnings_gates_and_conforming_are_shown(show, clip):
    Path("dis.y4m").write_bytes(clip(frames=3, depth=10).y4m())
    page = show(*PSNR, "--fail-under", "psnr_y.p5=99", status=3)
    assert "only the first 3 frames" in page.text("#notices")
    assert "psnr_y.p5 is" in page.text("#verdict")
    assert "depth 8 to 10" in page.text("#inputs")


def test_a_pipe_has_no_stills_and_one_frame_is_enough(show):
    page = show(*PSNR, "-d", "-", "--frame_cnt", 1, input=Path("dis.y4m").read_bytes())
    assert "standard input" in page.text("#stills-note")


def test_names_stay_text(show):
    name = "<!--<script></script><img src=x onerror=alert(1)>&amp;\"'\\\u2028\xe9"
    Path(name).parent.mkdir()
    Path(name).write_bytes(Path("dis.y4m").read_bytes()[:-1])
    page = show(
        *("--ladder", "__proto__", "-d", "dis.y4m", "--ladder", name, "-d", name),
        *("-m", f"version=vmaf_v0.6.1:name={name}", "--fail-under", f"{name}=101"),
        status=2,
    )
    for section in ("#notices", "#encodes td:first-child", "#bd-rates", "#inputs", "#score"):
        texts = page(f"[...document.querySelectorAll('{section}')].map((node) => node.textContent)")
        assert name in "".join(texts)
    assert page("[document.scripts.length, $('img[src=x]')]") == [2, None]


def test_coverage_notes_and_failed_gates_are_shown(show, write_clip):
    write_clip("ref.y4m", [0] * 10)
    write_clip("dis.y4m", [1] * 8)
    flags = ("-n", "--feature", "psnr=enable_mse=true", "--align", "index", "--subsample", 2)
    page = show(*flags, "--fail-under", "psnr_y=1", status=3)
    assert "8 of 10\n2 missing" in page.text("#encodes")
    page.mouse("Moved", *point(page, 8.6 / 25))
    assert "gap: not scored" in page.text("#timeline .tip")
    assert "only 8 of 10 reference frames" in page.text("#verdict")
    assert "even-subsample" in page.text("#notes")
    assert "p95" not in page.text("#encodes")
    page("$('#score').value = 'mse_y'; $('#score').onchange()")
    assert "p95" in page.text("#encodes")
    assert column(show(*flags, "--frame_cnt", 8), "coverage") == ["100%"]


def test_stills_are_shown_in_bits_per_pixel(show, write_clip):
    write_clip("ref.y4m", [0])
    write_clip("dis.y4m", [1])
    page = show(*PSNR)
    assert column(page, "size") == ["12.0 bit/pixel"]
    assert column(page, "psnr_y") == ["48.13"]
    assert page("[$('#timeline').hidden, $('#viewer').hidden]") == [True, False]


def test_a_failed_gate_on_a_ladder_is_shown(show, ladders):
    page = show(*PSNR, *ladders, "--fail-bd-rate", -90, status=3)
    assert page("document.body.innerText").count("fails --fail-bd-rate -90") == 1


def test_libvmafs_logs_make_a_page(run, report, chromium):
    for name, score in ("a", 80), ("b", 90):
        Path(name).write_text(f'{{"frames": [{{"frameNum": 0, "metrics": {{"vmaf": {score}}}}}]}}')
    report("a", "--bitrate", "1M", "b", "--bitrate", "2M", "-o", PAGE)
    chromium.open(PAGE)
    assert chromium.complaints() == []
    text = chromium("document.body.innerText")
    assert "90.0" in text
    assert "undefined" not in text
