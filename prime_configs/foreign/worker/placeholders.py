"""Made-up packages, for the imports that config classes have at their top and validation never uses.

Every name in one is a class that can be subclassed, subscripted, called, used as a decorator and as a field's type.
"""

import abc
import importlib.util
import sys
import types
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from typing import Annotated, Any

from pydantic import AfterValidator

from prime_configs.foreign.worker import interference


def _is_special(name: str) -> bool:
    """Python and pydantic look for these to learn what an object is, so they must not be made up."""
    return (name.startswith("_") and not name[1:2].isupper()) or name in (
        "model_config",
        "model_fields",
        "model_post_init",
    )


class _PlaceholderType(abc.ABCMeta):  # A class of theirs may derive from a placeholder and an abstract class.
    def __getattr__(cls, name: str) -> Any:
        if _is_special(name):
            raise AttributeError(name)
        if "_dotted_name" not in vars(cls):  # A class of theirs that derives from a placeholder.
            return _made_up(f"{cls.__name__}.{name}")
        setattr(cls, name, _made_up(f"{vars(cls)['_dotted_name']}.{name}"))
        return vars(cls)[name]

    def register(cls, *arguments: Any, **options: Any) -> Any:  # Theirs, not that of ABCMeta.
        return _called(f"{cls.__name__}.register", arguments, options)

    def __getitem__(cls, parameters: Any) -> Any:
        return cls

    def __iter__(cls) -> Iterator[Any]:
        return iter(())

    def _as_a_number(cls, *others: Any) -> "_Result":
        return _Result(cls.__name__)

    __neg__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _as_a_number

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        if "_dotted_name" not in vars(cls):
            return super().__call__(*arguments, **options)
        return _called(vars(cls)["_dotted_name"], arguments, options)


class _Placeholder(metaclass=_PlaceholderType):
    _dotted_name = "placeholder"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass

    def __init_subclass__(cls, **options: Any) -> None:
        pass

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        def take(value: Any) -> Any:
            interference.took_unchecked(vars(cls).get("_dotted_name", cls.__name__))
            return value

        return handler.generate_schema(Annotated[Any, AfterValidator(take)])


class _Result:
    """What a call of a placeholder gives. It goes along with whatever is done to it.

    It is false, so that their code finds no GPU and no cluster.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> "_Result":
        if _is_special(name):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return _called(self._name, arguments, options)

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __bool__(self) -> bool:
        return False

    def __float__(self) -> float:
        return 0.0

    def __exit__(self, *failure: object) -> None:
        pass

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return (_made_up(self._name),)

    def _itself(self, *others: Any) -> "_Result":
        return self

    __enter__ = __getitem__ = __setitem__ = __neg__ = __lt__ = __le__ = __gt__ = __ge__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __or__ = __ror__ = _itself


def _called(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    interference.record("placeholder", name)
    is_decorator = len(arguments) == 1 and not options and isinstance(arguments[0], (types.FunctionType, type))
    return arguments[0] if is_decorator else _Result(name)


def _made_up(dotted_name: str) -> type:
    module, _, name = dotted_name.rpartition(".")
    # `except lib.SomeError` needs an exception class.
    bases = (_Placeholder, Exception) if name.endswith(("Error", "Exception", "Warning")) else (_Placeholder,)
    return _PlaceholderType(name, bases, {"_dotted_name": dotted_name, "__module__": module})


class PlaceholderModule(types.ModuleType):
    __version__, __version_info__ = "0", (0,)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, _made_up(f"{self.__name__}.{name}"))
        return vars(self)[name]


class _Loader:
    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return PlaceholderModule(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        pass


def is_placeholder(value: Any) -> bool:
    """Whether a value is made up: a package, a name in one, or what a call of that gave."""
    return type(value) in (PlaceholderModule, _Result) or (
        type(value) is _PlaceholderType and "_dotted_name" in vars(value)
    )


def placeholder(name: str) -> Any:
    """An object that goes along with whatever is done to it."""
    return _Result(name)


def placeholder_module(name: str) -> Any:
    """The package that their code gets for `import name`, whether or not it is installed."""
    return sys.modules.setdefault(name, importlib.util.module_from_spec(placeholder_spec(name)))


def placeholder_spec(name: str) -> ModuleSpec:
    return ModuleSpec(name, _Loader(), is_package=True)  # type: ignore[arg-type]
