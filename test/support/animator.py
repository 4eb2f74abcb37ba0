"""Uses the installed add-on as an animator would. Blender runs no timers in the background, so waiting runs ours."""

import time

import bpy
from clipwright import findings, panels, session, subject


def wait_until(condition):
    deadline = time.monotonic() + 150
    while not condition():
        assert time.monotonic() < deadline, session.current and session.current.board
        session.poll()
        time.sleep(0.02)


def wait_for_build():
    wait_until(lambda: (now := subject.find_subject(bpy.context)) and now.character.status != "building")


def refusal(operator, **properties):
    try:
        operator(**properties)
    except RuntimeError as error:
        return str(error).strip()
    return None


class Button:
    def __init__(self, operator):
        self.__dict__.update(operator=operator, properties={})

    def __setattr__(self, name, value):
        self.properties[name] = value

    def click(self):
        group, name = self.operator.split(".")
        return getattr(getattr(bpy.ops, group), name)(**self.properties)


class Sidebar:
    """Stands for Blender's layout, which exists only in a window, and keeps what the panels put in it."""

    def __init__(self):
        self.texts, self.buttons, self.layout = [], {}, self
        findings.paragraph = panels.paragraph = lambda layout, context, text, dim=False: layout.label(text=text)
        for panel in panels.CLASSES:
            if issubclass(panel, bpy.types.Panel) and (not hasattr(panel, "poll") or panel.poll(bpy.context)):
                panel.draw(self, bpy.context)

    def label(self, text, **_):
        self.texts.append(text)

    def operator(self, name, text=None, **_):
        self.buttons[text or name] = Button(name)
        return self.buttons[text or name]

    def after(self, label):
        return self.texts[self.texts.index(label) + 1]

    def _nest(self, *_, **__):
        return self

    row = column = box = split = separator = prop = _nest
