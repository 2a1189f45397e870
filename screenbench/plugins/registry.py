"""Finding screeners, generators and metrics by name."""

import pathlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, cast

from screenbench._base.component import Component
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.parameters import files_in, spelling
from screenbench._base.usage import note_plugin
from screenbench.plugins.loading import Plugin, file_plugin, installed_plugins
from screenbench.screening.adapters import as_screener
from screenbench.screening.method import Screener

Locator = Callable[[pathlib.Path], pathlib.Path]


class Registry:
    """The components of some plugins. `locate` turns a path in a spec into one on this machine."""

    def __init__(self, plugins: Sequence[Plugin], locate: Locator = pathlib.Path.resolve) -> None:
        self.plugins, self.locate = list(plugins), locate
        self._claims: dict[str, dict[str, list[tuple[Component, Plugin]]]] = {}
        for plugin in plugins:
            for component in plugin.components:
                self._claims.setdefault(component.role, {}).setdefault(component.name, []).append((component, plugin))

    def with_plugin_files(self, files: Iterable[pathlib.Path], locate: Locator = pathlib.Path.resolve) -> Registry:
        """A registry that also has these files' plugins. They were asked for, so each must load."""
        added = []
        for position, file in enumerate(files):
            added.append(file_plugin(locate(file)))
            if added[-1].error:
                raise InputError(f"the plugin {file.name} failed to load: {added[-1].error}", position)
        return Registry([*self.plugins, *added], locate)

    def names(self, kind: type[Component]) -> list[str]:
        return list(self._claims.get(kind.role, {}))

    def all[C: Component](self, kind: type[C]) -> list[C]:
        return [self.get(kind, name) for name in self.names(kind)]

    def get[C: Component](self, kind: type[C], name: str) -> C:
        claims = self._claims.get(kind.role, {})
        name = spelling(name, claims)
        if name not in claims:
            broken = "".join(f"\nThe plugin {p.origin} failed to load: {p.error}" for p in self.plugins if p.error)
            raise InputError(unknown(kind.role, name, claims) + broken)
        if len(claims[name]) > 1:
            raise InputError(self._conflict(kind.role, name))
        [(component, plugin)] = claims[name]
        note_plugin(plugin.name)
        return cast(C, component)

    def screener(self, name_or_object: Any) -> Screener:
        return self.get(Screener, name_or_object) if isinstance(name_or_object, str) else as_screener(name_or_object)

    def screeners_named(self, words: Iterable[str]) -> list[Component]:
        claims = self._claims.get(Screener.role, {})
        return [component for word in sorted(claims.keys() & set(words)) for component, _ in claims[word]]

    def provider(self, component: Component) -> Plugin | None:
        """The plugin that registered a component; None for one passed as an object."""
        claims = self._claims.get(component.role, {}).get(component.name, [])
        return next((plugin for claimed, plugin in claims if claimed is component), None)

    def conflicts(self) -> list[str]:
        return [
            self._conflict(role, name)
            for role, names in self._claims.items()
            for name, claims in names.items()
            if len(claims) > 1
        ]

    def _conflict(self, role: str, name: str) -> str:
        origins = " and ".join(plugin.origin for _, plugin in self._claims[role][name])
        return f"the {role} name {name!r} is claimed by {origins}; rename one"

    def with_files(self, component: Component, params: dict[str, Any]) -> dict[str, Any]:
        """The parameters, with every file located. A default counts too, since its content can change."""
        located = dict(params)
        for name, parameter in component.parameters.items():
            value = params.get(name, parameter.default)
            value = pathlib.Path(value) if parameter.is_file and isinstance(value, str) else value
            if files_in(value):
                with within(name):
                    located[name] = self._located(value)
        return located

    def _located(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self._located(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._located, value))
        if not isinstance(value, pathlib.Path):
            return value
        file = self.locate(value)
        if not file.exists():
            raise InputError(f"there is no file {file}")
        return file


@cache
def installed_registry() -> Registry:
    """The installed plugins. Nothing ever changes this registry: a scenario's files make a new one."""
    return Registry(installed_plugins())
