"""The evidence cache: bounded, shared, and never stale."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sample_cards import TITLE, font_file, page

import cardgate as package
from cardgate.store.cache import Cache


def test_the_entries_used_longest_ago_go_first_and_other_files_stay(tmp_path, write):
    mine, cache = write("notes.txt", "x" * 5000), Cache(tmp_path, 0.0035)
    keys = [Cache.key(number) for number in range(4)]
    for age, key in enumerate(keys[:3]):
        cache.put(key, bytes(1000))
        os.utime(tmp_path / key, (age, age))
    assert cache.get(keys[0], bytes)
    cache.put(keys[3], bytes(1000))
    assert [cache.get(key, bytes) is not None for key in keys] == [True, False, True, True]
    assert mine.exists()


def test_a_damaged_entry_or_an_unwritable_folder_is_a_miss(tmp_path, write):
    cache, key = Cache(tmp_path, 1), Cache.key("a")
    cache.put(key, b"evidence")
    write(key, (tmp_path / key).read_bytes().replace(b"evidence", b"Evidence"))
    blocked = Cache(tmp_path / key / "under-a-file", 1)
    blocked.put(key, b"evidence")
    assert (cache.get(key, bytes), blocked.get(key, bytes)) == (None, None)


def churn(folder):
    cache, hits = Cache(folder, 0.2), 0
    for turn in range(400):
        key, value = Cache.key(turn % 8), bytes([turn % 8]) * 30_000
        cache.put(key, value)
        found = cache.get(key, bytes)
        assert found in (value, None)
        hits += bool(found)
    return hits


def test_processes_share_it(tmp_path):
    with ProcessPoolExecutor(3) as processes:
        assert all(processes.map(churn, [tmp_path] * 3))
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 200_000


def test_a_change_to_cardgates_own_code_changes_every_key(tmp_path):
    shutil.copytree(Path(package.__file__).parent, tmp_path / "cardgate")
    command = [sys.executable, "-c", "from cardgate.store.cache import Cache; print(Cache.key('a'))"]
    keys = []
    for edited in ("py.typed", "capture/page/walk.js", "checks/spill.py"):
        with (tmp_path / "cardgate" / edited).open("a") as file:
            file.write("\n")
        keys.append(subprocess.check_output(command, cwd=tmp_path, text=True).strip())
    assert (keys[0], len(set(keys))) == (Cache.key("a"), 3)


def test_a_font_that_only_fontconfig_knows_of_is_noticed(cardgate, write, tmp_path):
    write("cards/a.html", page(TITLE, "h1{font-family:'Liberation Mono'}"))
    write("fonts.conf", f"<fontconfig><dir>{tmp_path}/own</dir><cachedir>{tmp_path}/fc</cachedir></fontconfig>")
    digests = set()
    for family in ("DejaVu Sans", "Liberation Mono"):
        write(f"own/{family}.ttf", font_file(family))
        run = cardgate("render", "--format", "json", env=os.environ | {"FONTCONFIG_FILE": f"{tmp_path}/fonts.conf"})
        digests.add(run.report["cards"][0]["sha256"])
    assert len(digests - {None}) == 2
