"""Local HLS playlists, and all that they may not open."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

HLS = "-g 10 -f hls -hls_time 0.4 -hls_list_size 0"
VARIANT = "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{}\n"


def identical(result):
    return (result.frames, result.least, result.codes) == (40, 60, [])


def playlist(*segments):
    lines = (f"#EXTINF:1,\n{name}\n" for name in segments)
    Path("hls/a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{''.join(lines)}")
    return "hls/a.m3u8"


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-hls_segment_type fmp4",
        "-hls_flags single_file",
        "-hls_flags omit_endlist",
        "-hls_segment_filename hls/deep/%d.ts -hls_base_url deep/",
    ],
)
def test_hls(studio, options):
    Path("hls/deep").mkdir(parents=True)
    words = f"ffmpeg -v error -i src.y4m {studio.LOSSLESS} {HLS} {options} hls/a.m3u8"
    subprocess.run(words.split(), check=True)
    assert identical(studio.run("src.y4m", "hls/a.m3u8"))


def test_a_master_playlist_gives_its_largest_variant(studio):
    studio.ffmpeg("src.y4m", f"-vf scale=64:36 {studio.LOSSY} {HLS}", "small.m3u8")
    studio.ffmpeg("src.y4m", f"{studio.LOSSLESS} {HLS}", "large.m3u8")
    variants = (f"#EXT-X-STREAM-INF:BANDWIDTH=1\n{name}.m3u8\n" for name in ("small", "large"))
    Path("all.m3u8").write_text("#EXTM3U\n" + "".join(variants))
    result = studio.run("src.y4m", "all.m3u8")
    assert identical(result)
    assert "track" in [note["code"] for note in result.log["notes"]]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../outside.ts", "under its own folder"),
        ("../hls2/outside.ts", "under its own folder"),
        ("{here}/outside.ts", "under its own folder"),
        ("link.ts", "under its own folder"),
        ("file://{here}/hls/a.ts", "URL"),
        ("pipe.ts", "not a regular file"),
        ("absent.ts", "No such file"),
    ],
)
def test_a_playlist_stays_in_its_folder(studio, name, reason):
    for folder in "hls", "hls2":
        Path(folder).mkdir()
    for copy in "hls/a.ts", "outside.ts", "hls2/outside.ts":
        studio.ffmpeg("src.y4m", f"-frames:v 2 {studio.LOSSLESS}", copy)
    Path("hls/link.ts").symlink_to("../outside.ts")
    os.mkfifo("hls/pipe.ts")
    name = name.format(here=Path.cwd())
    for segments in [name], ["a.ts", name, "a.ts"]:
        assert reason in studio.run("src.y4m", playlist(*segments), status=2).err


@pytest.fixture
def listed(studio):
    """The text of a playlist of a0.ts to a3.ts."""
    name = studio.ffmpeg("src.y4m", f"{studio.LOSSLESS} {HLS}", "a.m3u8")
    return Path(name).read_text().replace("file:", "")


@pytest.mark.parametrize("ending", ["#EXT-X-ENDLIST\n", ""])
def test_a_playlist_as_windows_editors_save_it(studio, listed, ending):
    texts = {
        "a.m3u8": listed.replace("#EXT-X-ENDLIST\n", ending),
        "all.m3u8": VARIANT.format("a.m3u8"),
    }
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        assert identical(studio.run("src.y4m", name))
    Path("a.m3u8").write_text(listed, encoding="utf-16")
    assert "UTF-8 text" in studio.run("src.y4m", "a.m3u8", status=2).err


def test_no_url_is_opened(studio, listed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        for text in (
            listed.replace("a0.ts", f"{url}/a0.ts"),
            listed.replace("a2.ts", f"{url.replace('http', 'https')}/a2.ts"),
            listed.replace("#EXTINF", f'#EXT-X-MAP:URI="{url}/init.mp4"\n#EXTINF', 1),
            listed.replace("#EXTINF", f'#EXT-X-KEY:METHOD=AES-128,URI="{url}/key"\n#EXTINF', 1),
            VARIANT.format(f"{url}/a.m3u8"),
        ):
            Path("b.m3u8").write_text(text)
            assert "may not name a URL" in studio.run("src.y4m", "b.m3u8", status=2).err
        assert "is a URL" in studio.run("src.y4m", f"{url}/a.m3u8", status=2).err
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_encrypted_segments_are_refused(studio):
    Path("key").write_bytes(bytes(range(16)))
    Path("key_info").write_text("key\nkey\n")
    options = f"{studio.LOSSLESS} {HLS} -hls_key_info_file key_info"
    result = studio.run("src.y4m", studio.ffmpeg("src.y4m", options, "a.m3u8"), status=2)
    # The second comes from the FFmpeg of a download, which has no code for decrypting.
    assert "a0.ts: it is encrypted" in result.err or "an encrypted segment" in result.err
