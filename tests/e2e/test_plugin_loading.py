"""Finding and loading plugins, their options, and checkers. Each test compiles its own plugin."""

import os
import pty
import subprocess

import pytest

import judge

CHAIN = """
g (float[4] x) => (float[4] y) {
    a = Identity(x)
    b = Identity(a)
    y = Relu(b)
}"""
OPTIONS = """
static pare_status show(pare_match *m, pare_graph *graph, void *data) {
    const pare_options *o = pare_match_options(m);
    pare_warn(m, "%s %d %d %zu %g %zu %s", pare_option_text(o, "text"), pare_option_flag(o, "flag"),
              (int)pare_option_int(o, "int"), pare_option_size(o, "size"),
              pare_option_number(o, "number"), pare_option_count(o, "list"),
              pare_option_item(o, "list", 0));
    return PARE_OK;
}"""
ADD_OPTIONS = """
    pare_add_option(r, "text", PARE_OPTION_TEXT, "plain", "some text");
    pare_add_option(r, "flag", PARE_OPTION_FLAG, NULL, "");
    pare_add_option(r, "int", PARE_OPTION_INT, "7", "");
    pare_add_option(r, "size", PARE_OPTION_SIZE, "1KiB", "");
    pare_add_option(r, "number", PARE_OPTION_NUMBER, NULL, "");
    pare_add_option(r, "list", PARE_OPTION_LIST, "first", "");
    return pare_add_model_pass(r, show, NULL);"""
CHECKER = """
static pare_status replay_all(pare_check *check, void *data) {
    for (size_t count = 0; count <= pare_check_rewrite_count(check); count++) {
        const char *description;
        pare_model *model = pare_check_replay(check, count, &description);
        if (!model)
            return PARE_FAILED;
        pare_check_note(check, "%zu nodes after %s", pare_graph_node_count(pare_model_graph(model)),
                        description);
    }
    return pare_check_fail(check, PARE_CHECK_FAILED, "not convinced");
}"""
SLOW = """
#include <unistd.h>
static pare_status dawdle(pare_match *m, pare_graph *graph, void *data) {
    usleep(600000);
    return PARE_OK;
}"""


def compile_library(path, text):
    path.parent.mkdir(exist_ok=True)
    command = ["cc", "-shared", "-fPIC", "-Wl,-z,lazy", f"-I{judge.ROOT}/include", "-xc", "-"]
    subprocess.run([*command, "-o", path], input=text, text=True, check=True)
    return path.parent


def compile_plugin(path, init="return PARE_OK;", before="", summary="Mine"):
    text = f"""#include <onnxpare/plugin.h>
        {before}
        static pare_status init(pare_registry *r) {{ {init} }}
        PARE_PLUGIN("{path.stem}", "{summary}", init);"""
    return compile_library(path, text)


def refusal(folder, *flags):
    flags = ["--plugin-dir", folder, "--enable", "mine", *flags]
    return judge.run("--print-pipeline", *flags, status=1).stderr


def summary_of(name, *flags, **options):
    lines = judge.run("--list-passes", *flags, **options).stdout.splitlines()
    return next((line.split()[-1] for line in lines if line.startswith(f"{name} ")), None)


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "plugins/mine.so"


def test_flags_come_before_files_and_those_before_the_environment(tmp_path):
    flag, file, first, second = (
        compile_plugin(tmp_path / name / "merge-concats.so", summary=name)
        for name in ["flag", "file", "first", "second"]
    )
    pipeline = tmp_path / "team.ini"
    pipeline.write_text(f"[pipeline]\nplugin-dir = {file.name}\n")
    env = {"ONNXPARE_PLUGIN_PATH": f"{tmp_path}/gone:{first}:{second}"}
    flags = ["--pipeline", pipeline, "--plugin-dir", flag]

    assert summary_of("merge-concats", env=env) == "first"
    assert summary_of("merge-concats", *flags[:2], env=env) == "file"
    assert summary_of("merge-concats", *flags, env=env) == "flag"
    printed = judge.run("--print-pipeline", *flags, env=env).stdout.splitlines()
    assert printed[1:5] == [f"plugin-dir = {folder}" for folder in (flag, file, first, second)]


def test_the_current_folder_is_never_searched(mine):
    folder = compile_plugin(mine)
    assert summary_of("mine", cwd=folder, env={"ONNXPARE_PLUGIN_PATH": ":"}) is None
    assert summary_of("mine", "--plugin-dir", ".", cwd=folder) == "Mine"


def test_only_operator_plugins_load_without_being_named(mine):
    folder = compile_plugin(mine, "return PARE_FAILED;")
    judge.run("--print-pipeline", "--plugin-dir", folder)
    assert "mine: its plugin failed" in refusal(folder)

    mine.rename(folder / "ops-mine.so")
    assert "ops-mine" in judge.run("--print-pipeline", "--plugin-dir", folder, status=1).stderr


def test_a_missing_symbol_is_named(mine):
    folder = compile_plugin(mine, "return pare_lost();", "pare_status pare_lost(void);")
    assert "undefined symbol: pare_lost" in refusal(folder)


@pytest.mark.parametrize("init", ["return PARE_OK;", "return pare_invented();"])
def test_a_newer_abi_is_refused_with_both_versions(mine, init):
    before = (
        "#undef PARE_ABI_VERSION\n#define PARE_ABI_VERSION 99\npare_status pare_invented(void);"
    )
    message = refusal(compile_plugin(mine, init, before))
    assert "ABI version 99, but this onnxpare has version 2" in message


def test_a_newer_abi_is_opt_in(mine):
    folder = compile_plugin(mine, before='_Static_assert(PARE_ABI_VERSION == 1, "");')
    assert summary_of("mine", "--plugin-dir", folder) == "Mine"


@pytest.mark.parametrize("size", ["offsetof(pare_descriptor, init) + sizeof(void *)", "1000"])
def test_a_descriptor_may_be_shorter_or_longer_than_ours(mine, size):
    text = f"""#include <onnxpare/plugin.h>
        static pare_status init(pare_registry *r) {{ return PARE_OK; }}
        const pare_descriptor pare_plugin = {{{size}, 1, "mine", "Sized", init}};"""
    assert summary_of("mine", "--plugin-dir", compile_library(mine, text)) == "Sized"


def test_a_misspelt_operator_of_a_node_rule_gets_a_warning(mine, source):
    rule = "static pare_status rule(pare_match *m, void *data) { return PARE_REJECTED; }"
    folder = compile_plugin(mine, 'return pare_add_node_rule(r, "Relu|Sigmiod", rule, NULL);', rule)
    done = judge.run(judge.save(CHAIN, source), "--plugin-dir", folder, "--enable", "mine")
    assert 'mine: no standard operator "Sigmiod"; did you mean "Sigmoid"?' in done.stderr


def test_reading_a_misspelt_option_gets_a_warning(mine, source):
    folder = compile_plugin(mine, ADD_OPTIONS, OPTIONS.replace('"number"', '"nubmer"'))
    done = judge.run(judge.save(CHAIN, source), "--plugin-dir", folder, "--enable", "mine")
    assert 'option "nubmer", which it never added; did you mean "number"?' in done.stderr


def test_another_library_or_file_is_no_plugin(mine):
    assert "lacks pare_plugin" in refusal(compile_library(mine, "int other;"))
    mine.write_text("text " * 100)
    assert "invalid ELF header" in refusal(mine.parent)


def test_a_broken_plugin_does_not_end_the_list(mine):
    done = judge.run("--list-passes", "--plugin-dir", compile_library(mine, "int other;"))
    assert "mine.so is no plugin" in done.stderr
    assert "\nrewrite " in done.stdout


def test_a_mistake_in_registering_sticks(mine):
    folder = compile_plugin(mine, 'pare_set_stage(r, "late"); return PARE_OK;')
    assert 'mine: "late" is not a standard stage' in refusal(folder)


def test_options_reach_the_pass_as_their_kinds(mine, source):
    folder = compile_plugin(mine, ADD_OPTIONS, OPTIONS)
    flags = [judge.save(CHAIN, source), "--plugin-dir", folder, "--enable", "mine"]
    assert "mine: plain 0 7 1024 0 1 first\n" in judge.run(*flags).stderr

    values = ["text=a=b", "FLAG=Yes", "int=-3", "size=2 MB", "number=1e-3", "list=x", "list=y"]
    settings = [f"--set=mine.{value}" for value in values]
    assert "mine: a=b 1 -3 2000000 0.001 2 x\n" in judge.run(*flags, *settings).stderr

    for value in ["flag=maybe", "int=1.5", "int=", "size=-1", "number=nan", "number=1,5"]:
        assert " must be " in refusal(folder, "--set", f"mine.{value}")
    assert "    text = TEXT: some text (now plain)\n" in judge.run(*flags, "--list-passes").stdout


def test_a_checker_replays_the_run_and_its_failure_writes_nothing(mine, source, target):
    folder = compile_plugin(mine, "return pare_add_checker(r, replay_all, NULL);", CHECKER)
    flags = ["--pipeline", "none", "--enable", "eliminate-identity", "--enable", "mine"]
    done = judge.run(judge.save(CHAIN, source), target, "--plugin-dir", folder, *flags, status=3)

    lines = done.stderr.splitlines()
    assert lines[0] == "onnxpare: note: mine: 3 nodes after no rewrite"
    assert lines[1].startswith("onnxpare: note: mine: 2 nodes after eliminate-identity: ")
    assert lines[2].startswith("onnxpare: note: mine: 1 nodes after eliminate-identity: ")
    assert lines[3] == f"onnxpare: {source}: mine: not convinced"
    assert not target.exists()


def test_a_long_run_shows_progress_on_a_terminal_and_clears_it(mine, source, target):
    init = 'pare_set_stage(r, "edit"); return pare_add_model_pass(r, dawdle, NULL);'
    flags = ["--plugin-dir", compile_plugin(mine, init, SLOW), "--enable", "mine"]
    ours, theirs = pty.openpty()
    command = [judge.ONNXPARE, judge.save(CHAIN, source), target, *flags]
    subprocess.run(command, stderr=theirs, check=True)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b" rewrites, " in shown
    assert shown.endswith(b"\r\x1b[Kend")
