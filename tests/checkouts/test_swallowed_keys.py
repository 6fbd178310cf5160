"""A checkout's open renderer gets the warning that a built-in release's does."""


def test_a_key_of_the_section_above_gets_a_warning_and_a_template_variable_does_not(clone, run, write):
    renderers = "deps/renderers/renderers/__init__.py"
    clone.edit("AutoRendererConfig(BaseModel)", "AutoRendererConfig(BaseModel, extra='allow')", renderers)
    write("open.toml", "[orchestrator.renderer]\nname = 'auto'\nbatch_size = 8\nthinking = true\n")
    (result,) = run("validate @ rl.toml @ open.toml --release ./prime-rl --json").json["results"]
    (warning,) = (item for item in result["diagnostics"] if item["code"] == "near-miss")
    assert (warning["file"], warning["line"]) == ("open.toml", 3)
    assert warning["message"].endswith("does not set orchestrator.batch_size")
