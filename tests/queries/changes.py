"""Runs that differ in a known way, and logs whose text tries to be more than text."""

from tests.support import write_log

HOSTILE = '=1+1 </script><img src="http://127.0.0.1:1/x" onerror=alert(1)> {{ 7 * 7 }}'


def replay(opora, run, rows, *flags, settings=""):
    """Replay some rows, or a log's file, under the given opora.toml."""
    folder = opora.db.parent
    log = write_log(folder / "log.jsonl", rows) if isinstance(rows, list) else rows
    (config := folder / "changed.toml").write_text(settings, "utf-8")
    opora("replay", log, "--run", run, "--config", config, "--workers", 1, *flags)
    return log
