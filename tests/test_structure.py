"""What each part of the source may know. The order of the layers is in pyproject.toml."""

import ast
import re
from pathlib import Path

import pytest

import prepchecks as prep
from prepchecks.schemas import catalog

ROOT = Path(prep.__file__).parent.parent
SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in sorted(ROOT.glob("prepchecks*/**/*.py"))
}
CLASSES = [node for tree in SOURCES.values() for node in tree.body if type(node) is ast.ClassDef]

# The exports, the preset, and the plots that each illustrate a rule.
MAY_NAME_RULES = (
    "prepchecks/rules/",
    "prepchecks/schemas/catalog.py",
    "prepchecks/schemas/preset.py",
    *(
        f"prepchecks/plots/{plot}.py"
        for plot in ("boxes", "classes", "correlation", "missing", "ranking")
    ),
)
PUBLIC_PANDERA = {
    f"pandera.{name}" for name in ("pandas", "polars", "errors", "typing", "config", "dtypes")
}


def words(node):
    """The names and the words of text in some code, with their lines. Docstrings are left out."""
    match node:
        case ast.Expr(ast.Constant(str())):
            return
        case ast.Constant(str(text)) | ast.Name(text) | ast.Attribute(attr=text) | ast.alias(text):
            yield from ((word, node.lineno) for word in re.findall(r"\w+", text))
    for child in ast.iter_child_nodes(node):
        yield from words(child)


def mentions(names, sources):
    return [
        f"{path}:{line}: {word}"
        for path, tree in sources.items()
        for word, line in words(tree)
        if word in names
    ]


def outside(*places):
    return {path: tree for path, tree in SOURCES.items() if not path.startswith(places)}


def subclasses(base):
    """The names of the source's classes that derive from this one."""
    direct = {one.name for one in CLASSES if base in {w for b in one.bases for w, _ in words(b)}}
    return direct.union(*map(subclasses, direct))


def class_tests(node, within=None):
    """Each name that some code tests an object's class against, with its line."""
    match node:
        case ast.ClassDef(name):
            within = name
            tested = []
        case ast.Call(ast.Name("isinstance" | "issubclass"), [_, cls]) | ast.MatchClass(cls):
            tested = [cls]
        case ast.Compare(ast.Call(ast.Name("type")), comparators=tested):
            pass
        case _:
            tested = []
    yield from ((word, line) for one in tested for word, line in words(one) if word != within)
    for child in ast.iter_child_nodes(node):
        yield from class_tests(child, within)


def imported_modules(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom("pandera", names):
                yield from (f"pandera.{alias.name}" for alias in names)
            case ast.ImportFrom(str(module)):
                yield module


def test_only_the_exports_the_preset_and_its_plot_name_a_rule():
    names = {*catalog.__all__}
    names |= {rule.__name__ for rule in built_in_rules() if rule.name in catalog.__all__}
    assert len(names) == 2 * len(catalog.__all__)
    assert mentions(names, outside(*MAY_NAME_RULES)) == []


def built_in_rules(base=prep.Rule):
    for rule in base.__subclasses__():
        if rule.__module__.startswith("prepchecks.") and "name" in vars(rule):
            yield rule
        yield from built_in_rules(rule)


def test_only_the_gate_names_its_rule():
    (rule,) = {rule for rule in built_in_rules() if rule.__module__.startswith("prepchecks.gate")}
    makers = ("prepchecks/gate/", "prepchecks/plans/batch_schema.py")
    assert mentions({rule.name, rule.__name__}, outside(*makers)) == []


def test_no_template_names_a_rule():
    for path in ROOT.glob("prepchecks/report/templates/*"):
        assert not {*re.findall(r"\w+", path.read_text(encoding="utf-8"))} & {*catalog.__all__}


def test_only_an_action_itself_tests_for_its_class():
    actions = subclasses("Action")
    assert {"Cap", "DropColumn", "RowAction"} <= actions
    found = [
        f"{path}:{line}: {name}"
        for path, tree in SOURCES.items()
        for name, line in class_tests(tree)
        if name in actions
    ]
    assert found == []


def test_only_the_bridge_imports_panderas_inner_modules():
    found = [
        f"{path}: {module}"
        for path, tree in outside("prepchecks/bridge/").items()
        for module in imported_modules(tree)
        if module.startswith("pandera.") and module not in PUBLIC_PANDERA
    ]
    assert found == []


@pytest.mark.parametrize(
    "code",
    [
        "isinstance(step, (int, Cap))",
        "issubclass(kind, actions.Cap | int)",
        "type(step) is Cap",
        "match step:\n case Cap(): pass",
        "class Blank:\n same = isinstance(step, Cap)",
    ],
)
def test_each_way_to_test_a_class_is_seen(code):
    assert "Cap" in dict(class_tests(ast.parse(code)))
