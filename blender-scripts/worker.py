"""Runs a worker, which is a headless Blender that answers one job at a time until its input closes.

blender --background --factory-startup --python worker.py -- [ADDON...]
"""

import errno
import gc
import importlib.util
import os
import sys
import traceback

import bpy

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from extract.addons import enable_all
from extract.connection import Connection
from extract.progress import CancelledError, following
from extract.protocol.answers import Greeting, RefusalError

# Python keeps the bytecode of our own scripts, which saves a sixth of a second at each start. It must keep none for
# add-ons, or for what a file's scripts import, because those folders are the user's.
KEEPS_OUR_BYTECODE = not sys.dont_write_bytecode
sys.dont_write_bytecode = True


def greeting(addons: list[str]) -> Greeting:
    build = (bpy.app.build_hash, bpy.app.build_commit_date, bpy.app.build_date, bpy.app.build_time)
    return {
        "version": ".".join(map(str, bpy.app.version)),
        "build": b" ".join(build).decode(errors="replace"),
        "binary": bpy.app.binary_path,
        "hasNumpy": importlib.util.find_spec("numpy") is not None,
        "hasExporter": "gltf" in dir(bpy.ops.export_scene),
        "failedAddons": enable_all(addons),
        "tempFolder": bpy.app.tempdir,
    }


def serve(connection: Connection) -> None:
    sys.dont_write_bytecode = not KEEPS_OUR_BYTECODE
    # The jobs need numpy. They are imported late, so that the greeting can report that numpy is missing.
    from extract.job_runner import JobRunner

    sys.dont_write_bytecode = True
    # Blender's own scripts leave many objects that never die. Each full collection would go through them all.
    gc.freeze()
    runner = JobRunner()
    while True:
        job, cancelled = connection.receive()
        try:
            with following(lambda progress: connection.send({"progress": progress}), cancelled):
                result, payload = runner.run(job)
            connection.send({"result": result}, payload)
            del result, payload  # An idle worker would otherwise hold a long take's poses.
        except CancelledError:
            # The runner is kept, because it knows whether the open file can still be used.
            connection.send({"cancelled": True})
        except RefusalError as error:
            runner = JobRunner()
            connection.send({"refusal": error.refusal})
        except Exception as error:
            runner = JobRunner()
            traceback.print_exc()
            disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
            # An operator's error holds a whole traceback, and then the place that it was called from.
            lines = traceback.format_exception_only(error)[-1].strip().splitlines()
            last_line = [line for line in lines if not line.startswith("Location:")][-1]
            connection.send({"exception": last_line, "diskFull": disk_full or "No space left" in str(error)})


def main() -> None:
    connection = Connection(scratch_folders=[bpy.app.tempdir, os.environ["CLIPWRIGHT_USER_FOLDER"]])
    hello = greeting(sys.argv[sys.argv.index("--") + 1 :])
    connection.send({"result": hello})
    if hello["hasNumpy"]:
        serve(connection)


main()
