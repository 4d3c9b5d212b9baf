"""What a program gets in place of a keyboard, a window and the libraries that draw."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NoReturn

# These never load: they open a window, a server or a speaker.
DISPLAYS = frozenset(
    """tkinter Tkinter tkMessageBox tkFont ttk customtkinter ttkbootstrap pygame pgzrun pyglet
    arcade turtle p5 graphics guizero easygui PySimpleGUI PyQt4 PyQt5 PyQt6 PySide2 PySide6 kivy wx
    fltk curses simplegui streamlit gradio flask flask_cors ipywidgets IPython matplotlib seaborn
    playsound winsound pyttsx3 msvcrt keyboard webbrowser""".split()  # noqa: SIM905
)
# These only decorate what is printed, and are stood in for if they are not installed.
ORNAMENTS = frozenset(
    """colorama termcolor tqdm tabulate prettytable pyfiglet art rich emoji PIL cv2 graphviz
    replit google""".split()  # noqa: SIM905
)
# Calls that wait for a person.
DIALOGS = frozenset(
    """showinfo showerror showwarning askyesno askquestion askokcancel askretrycancel askstring
    askinteger information question getMouse getch textinput numinput""".split()  # noqa: SIM905
)
EVENTS = ("event.get", "event.wait", "event.poll", "mouse.get_pressed")
_INHERITED = ("title", "geometry", "resizable", "grid", "pack", "bind", "mainloop", "destroy")
_EVENT_KINDS = ("MOUSE", "KEY", "QUIT")


def key_code(name: str) -> int | str:
    return ord(name) if len(name) == 1 else name


class WaitsForInput(EOFError):
    """The program asked a person for something. Its own `except` clauses cannot catch this."""


class OutOfTime(BaseException):
    """The program ran out of time. Its own `except` clauses cannot catch this."""


def no_input(*_: object) -> NoReturn:
    raise WaitsForInput("it called input()")


class Session(dict[str, Any]):
    """Streamlit's `session_state`, whose keys are attributes too."""

    def __init__(self) -> None:
        self.__dict__ = self


class Widget:
    """Does nothing, but remembers its options: many programs keep the board in their buttons."""

    OWN_FIELDS = ("_options", "_path", "_owner", "_master")
    _window: ClassVar[Any] = None  # while a game is played, what takes the clicks

    def __init__(self, *arguments: object, **options: Any) -> None:
        vars(self)["_options"] = {"text": "", "state": "normal"}
        vars(self)["_master"] = arguments[0] if arguments else options.pop("master", None)
        Widget.configure(self, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "_options":
            return vars(self).setdefault(name, {})
        path = f"{vars(self).get('_path', '')}.{name}"
        if path == "streamlit.session_state":
            return vars(self).setdefault(name, Session())
        if name.startswith("K_"):
            return key_code(name[2:])
        if name.isupper() and ("tkinter" in path.lower() or name.startswith(_EVENT_KINDS)):
            return name.lower()
        return StandIn.named(path, self)

    def __getitem__(self, option: Any) -> Any:
        is_plain = isinstance(option, str) and option != "menu"
        return self._options.get(option, "") if is_plain else StandIn()

    def __setitem__(self, option: Any, value: Any) -> None:
        Widget.configure(self, **{str(option): value})

    def configure(self, *_: object, **options: Any) -> None:
        self._options.update(options)
        if Widget._window and options:
            Widget._window.changed(self, options)

    def get(self, *_: object) -> Any:
        return self["value"]

    def set(self, value: Any = None, *_: object) -> None:
        self["value"] = value

    config, cget = configure, __getitem__


def _inherited(name: str) -> Callable[..., Any]:
    """A method that `super()` can find."""
    return lambda self, *arguments, **options: self.__getattr__(name)(*arguments, **options)


class StandIn(Widget):
    """Any module, function, class or object of a library that draws."""

    @classmethod
    def named(cls, path: str, owner: Widget | None = None) -> "StandIn":
        made = object.__new__(cls)
        vars(made).update(_path=path, _owner=owner)
        return made

    def __getattribute__(self, name: str) -> Any:
        is_events = name == "get" and vars(self).get("_path", "").endswith(".event")
        return self.__getattr__(name) if is_events else object.__getattribute__(self, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        path = vars(self).get("_path", "")
        name = path.rpartition(".")[2]
        if Widget._window:
            if (result := Widget._window.respond(self, arguments, options)) is not NotImplemented:
                return result
        elif name in DIALOGS or path.endswith(EVENTS):
            raise WaitsForInput(f"it waited for a person, in {name}()")
        if name == "button":
            return False  # nobody has pressed it
        if name == "trange":
            return range(*arguments)
        decorates = len(arguments) == 1 and hasattr(arguments[0], "__code__")
        if arguments and (decorates or name in ("tqdm", "colored", "track")):
            return arguments[0]
        if name.endswith("Var"):
            unset = "" if name.startswith("String") else 0
            options.setdefault("value", arguments[1] if len(arguments) == 2 else unset)
        if name == "OptionMenu" and len(arguments) > 2:
            options |= {"variable": arguments[1], "values": arguments[2:]}
        return StandIn(*arguments[:1], **options)

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return (type("Widget", (Widget,), {name: _inherited(name) for name in _INHERITED}),)

    def __iter__(self) -> Iterator["StandIn"]:  # a size or a point
        return iter((StandIn(), StandIn()))

    def __add__(self, other: Any) -> Any:
        return other

    def __lt__(self, other: object) -> bool:
        return False

    def __index__(self) -> int:
        return 1

    def __format__(self, _: str = "") -> str:
        return ""

    def __enter__(self, *_: object) -> "StandIn":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __or__ = __ror__ = __add__
    __truediv__ = __floordiv__ = __rtruediv__ = __rfloordiv__ = __mod__ = __add__
    __gt__ = __le__ = __ge__ = __lt__
    __neg__ = __enter__
    __str__ = __format__
