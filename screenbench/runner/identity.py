"""What a fit depends on, and so when a stored one may be reused."""

import json
import pathlib
import platform
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from screenbench._base.about import VERSION, own_files
from screenbench._base.component import Component, Use
from screenbench._base.errors import InputError
from screenbench._base.parameters import files_in
from screenbench._base.sources import Sources, file_digest, module_files, package_build, trace
from screenbench.metrics.builtin import screenbench_metrics
from screenbench.metrics.metric import Metric
from screenbench.plugins.loading import Plugin
from screenbench.runner.study import Layout
from screenbench.scenario.model import NamedDesign, NamedScreener, Scenario
from screenbench.screening.method import Method, Screener
from screenbench.screening.resolve import resolve_method
from screenbench.simulation.oracle import is_oracle
from screenbench.simulation.seeds import digest
from screenbench.store.manifest import DesignEntry, Manifest, MetricEntry, ScreenerEntry

_BASE_CODE = ("arrays", "clock", "component", "formula", "parameters", "text", "threads")
_COMMON_CODE = (*(f"_base/{name}.py" for name in _BASE_CODE), "kernels/*.py", "matrix/**/*.py", "families/**/*.py")
_DATA_CODE = (*_COMMON_CODE, "simulation/*.py", "tables/**/*.py")
_FIT_CODE = (*_COMMON_CODE, "screening/*.py", "store/record.py", "runner/trial.py")


def harness_digest(patterns: Iterable[str] = (*_DATA_CODE, *_FIT_CODE)) -> str:
    """A hash of the harness's own code, without the parts, such as reports, that no fit depends on."""
    return digest(own_files(patterns))


class Identities:
    """Traces each plugin that a scenario uses once, and names its designs and screeners."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._registry = scenario, scenario.registry
        self._data_code, self._fit_code = harness_digest(_DATA_CODE), harness_digest(_FIT_CODE)
        self._sources: dict[Plugin, Sources] = {}
        self._digests: dict[pathlib.Path, str] = {}
        self._versions: dict[str, str] = {}
        self.outside_versions: dict[str, set[str]] = {}
        self._inputs: dict[pathlib.Path, set[pathlib.Path]] = {}  # a path's files, and the scripts that they source
        self.plugins_used: list[frozenset[str]] = []  # by each design and then each screener
        self._designs = [self._design(named) for named in scenario.designs]
        self._screeners = [self._screener(named) for named in scenario.screeners.values()]
        built_in = {metric.name for metric in screenbench_metrics()}
        self._metrics = [self._metric(metric) for metric in self._registry.all(Metric) if metric.name not in built_in]
        self._check_helper_names()

    def manifest(self, folder: pathlib.Path) -> Manifest:
        scenario = self._scenario
        manifest = Manifest(
            scenario.name,
            scenario.description,
            None if scenario.file is None else scenario.file.name,
            "",
            scenario.seed,
            scenario.replications,
            scenario.timeout,
            [],
            self._designs,
            self._screeners,
            self._metrics,
            scenario.report,
        )
        return self.placed(manifest, self.layout(), folder)

    def layout(self, read: Iterable[pathlib.Path] = ()) -> Layout:
        """`read` are further files that the fits opened."""
        plugins = [self._trace(plugin).files for plugin in self._registry.plugins if plugin.file]
        bundles = [*plugins, *({path, *files} for path, files in self._inputs.items())]
        return Layout(self._scenario, bundles, list(read), self._digest)

    def placed(self, manifest: Manifest, layout: Layout, folder: pathlib.Path) -> Manifest:
        """With every path as this layout has it."""

        def plain(spec: dict[str, Any]) -> dict[str, Any]:
            text = json.dumps(spec, default=lambda v: str(layout.plain(v) if isinstance(v, pathlib.Path) else v))
            return dict(json.loads(text))

        return replace(
            manifest,
            plugin_files=layout.plain(self._scenario.plugin_files),
            designs=[replace(a, spec=plain(b.spec)) for a, b in zip(manifest.designs, self._designs, strict=True)],
            screeners=[
                replace(a, spec=plain(b.spec)) for a, b in zip(manifest.screeners, self._screeners, strict=True)
            ],
            origins=layout.origins(folder),
        )

    @property
    def versions(self) -> dict[str, str]:
        """For people to read, and so without the hashes of builds."""
        builds = {name: {build} for name, build in self.packages.items()} | self.outside_versions
        found = {name: " and ".join(sorted({b.partition(" #")[0] for b in used})) for name, used in builds.items()}
        return {"screenbench": VERSION, "python": platform.python_version(), **found}

    @property
    def packages(self) -> dict[str, str]:
        return dict(sorted(self._versions.items()))

    @property
    def files(self) -> dict[pathlib.Path, str]:
        """The scenario's own files, which workers need, with their hashes."""
        own = {file for plugin, sources in self._sources.items() if plugin.file for file in sources.files}
        own |= {file for files in self._inputs.values() for file in files}
        return {file: self._digest(file) for file in sorted(own)}

    @property
    def installed(self) -> dict[str, str]:
        """A hash of each installed plugin in use, by module."""
        return {p.module: digest(module_files(p.module)) for p in self._sources if p.file is None}

    def _design(self, named: NamedDesign) -> DesignEntry:
        spec = named.design.spec()
        seed = digest(self._scenario.seed, self._with_digests(spec))
        code = self._dependencies(named.design.uses())
        key = digest(seed, self._data_code, self._version("numpy"), code)
        return DesignEntry(
            named.name,
            named.base_name,
            dict(named.grid),
            spec,
            seed,
            key,
            list(named.published),
            named.design.notes(),
            named.design.family,
            named.replications,
        )

    def _screener(self, named: NamedScreener) -> ScreenerEntry:
        method = named.method
        screeners = [stage.screener for stage in method.stages()]
        registered = all(self._registry.provider(screener) for screener in screeners)
        seed, spec = digest(self._with_defaults(method)), self._with_digests(method.spec())
        # Nothing says whether a function in memory has changed, so its fits are never reused.
        code = self._dependencies(method.uses())
        code += [] if registered else [uuid.uuid4().hex]
        key = digest(seed, spec, self._fit_code, self._version("numpy"), self._version("numba"), code)
        linear_on = [family for family in self._scenario.families if method.is_linear_on(family)]
        variant = named.base_label, dict(named.grid)
        last = method
        while last.then:
            last = last.then
        kind = is_oracle(method), last.screener.fixed_size or "size" in last.screener.parameters
        return ScreenerEntry(named.label, method.spec(), seed, key, registered, linear_on, *variant, *kind)

    def _metric(self, metric: Metric) -> MetricEntry:
        plugin = self._registry.provider(metric)
        code = digest(sorted(map(self._digest, plugin.sources().files))) if plugin else ""
        return metric.entry(code)

    def _with_defaults(self, method: Method) -> Any:
        """The spec of the same stages with no parameter given, or just their names if one needs some."""

        def bare(stage: Method, refer: Callable[[Screener], Any]) -> dict[str, Any]:
            return {"method": refer(stage.screener)} | ({"then": bare(stage.then, refer)} if stage.then else {})

        try:
            return self._with_digests(resolve_method(bare(method, lambda own: own), self._registry).spec())
        except InputError:
            return bare(method, lambda own: own.name)

    def _dependencies(self, uses: list[Use]) -> list[Any]:
        found = self._code(component for component, _ in uses)
        for component, params in uses:
            for file in files_in(params):
                if file not in self._inputs:
                    self._inputs[file] = trace(_parts_of(file)).files
                found.append(sorted(map(self._digest, self._inputs[file])))
            found.append(component.outside_versions(params))
            for name, build in found[-1].items():
                self.outside_versions.setdefault(name, set()).add(build)
        return found

    def _code(self, components: Iterable[Component]) -> list[Any]:
        """The files and packages behind some components, and behind any screener that their code names."""
        plugins: list[Plugin] = []
        pending = list(components)
        while pending:
            plugin = self._registry.provider(pending.pop())
            if plugin and plugin not in plugins and not plugin.is_core:
                plugins.append(plugin)
                words = self._trace(plugin).words
                # A built-in never calls a screener of the user's unless a parameter names it.
                pending += [] if plugin.is_built_in else self._registry.screeners_named(words)
        self.plugins_used.append(frozenset(plugin.name for plugin in plugins))
        files = {(file.name, self._digest(file)) for plugin in plugins for file in self._trace(plugin).files}
        packages = {(name, self._version(name)) for plugin in plugins for name in self._trace(plugin).packages}
        return sorted(files | packages)

    def _trace(self, plugin: Plugin) -> Sources:
        if plugin not in self._sources:
            self._sources[plugin] = plugin.sources()
        return self._sources[plugin]

    def _check_helper_names(self) -> None:
        """Python keeps one module to a name, so one plugin would silently get the other's."""
        owners: dict[str, pathlib.Path] = {}
        for plugin in (plugin for plugin in self._registry.plugins if plugin.file):
            for name, place in self._trace(plugin).helpers.items():
                if owners.setdefault(name, place) != place:
                    raise InputError(
                        f"two plugins import a helper named {name!r}: {owners[name]} and {place}; rename one"
                    )

    def _digest(self, file: pathlib.Path) -> str:
        if file not in self._digests:
            self._digests[file] = file_digest(file)
        return self._digests[file]

    def _version(self, package: str) -> str:
        if package not in self._versions:
            self._versions[package] = package_build(package)
        return self._versions[package]

    def _with_digests(self, spec: Any) -> Any:
        if isinstance(spec, dict):
            return {key: self._with_digests(value) for key, value in spec.items()}
        if not isinstance(spec, pathlib.Path):
            return spec
        return [*map(self._digest, _parts_of(spec))] if spec.is_dir() else self._digest(spec)


def _parts_of(path: pathlib.Path) -> list[pathlib.Path]:
    from screenbench.tables.files import parts_of  # which brings in Arrow

    return parts_of(path)
