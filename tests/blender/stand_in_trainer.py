"""Speaks the trainer's protocol. Its "photo" is a JSON script: the style to copy, and how to behave."""

import json
import os
import sys
import time
import zipfile
from pathlib import Path


def say(event, **news):
    print(json.dumps({"event": event, **news}), flush=True)


def fail(message):
    sys.exit("chatter\n" * 20_000 + message)  # More than a pipe holds.


source = Path(sys.argv[2])
script = json.loads(source.read_text())
options = dict(word.removeprefix("--").partition("=")[::2] for word in sys.argv[3:])
source.with_suffix(".call").write_text(json.dumps({"options": options, "variables": list(os.environ)}))
if "refuse" in script:
    fail(script["refuse"])

work = Path(options["work"])
work.mkdir(exist_ok=True)
(work / f"round-{len(list(work.glob('round-*')))}").touch()
picture = work / "picture.png"
with zipfile.ZipFile(script["style"]) as style:
    members = {name: style.read(name) for name in style.namelist()}
picture.write_bytes(members["thumbnail.png"])
print("A library's greeting")
say("matte", picture=str(picture), text="Cut from a black ground")
if "matte-only" in options:
    sys.exit()

say("progress", share=0.42, seconds_left=190, text="Learning the pieces")
say("note", text="A network diverged")
card = json.loads(members["card.json"]) | {"name": options["name"], "training": {"work": len(list(work.iterdir()))}}
with zipfile.ZipFile(options["out"], "w") as out:
    for name, content in (members | {"card.json": json.dumps(card)}).items():
        out.writestr(name, content)
say("preview", picture=str(picture))
if "crash" in script:
    fail(script["crash"])
if script.get("until") == "stopped":
    sys.stdin.read()
elif script.get("until") == "killed":
    time.sleep(60)
say("done", text="Trained.")
