"""The one definition of a secret, from both sides: what is masked, and what a user still has to see."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prime_configs as pc
from prime_configs.core.errors.secret_names import is_secret
from prime_configs.core.errors.secrets import KnownSecrets, mask_line, masked, secrets_in

SECRET_NAMES = """api_key apiKey X-API-Key Authorization password secrets credentials HF_TOKEN HF_TOKEN_2 HF_TOKEN2
    hf_token_old GITHUB_TOKEN_READONLY WANDB_KEY WANDB_KEY_2 DB_PASS AWS_SECRET_ACCESS_KEY --hf-token api_tokens
    OPENAI_KEY_JUDGE TOKEN_TEAM HF_NEW_TOKEN wandb_key --wandb-key judge_key openrouter_key
    webhook webhook_url SLACK_WEBHOOK_URL webhookUrl"""
INNOCENT_NAMES = """api_key_var max_tokens tokenizer hf_tokenizer eos_token eos_token_id token_batch_size demo_key
    hash_keys MAX_TOKEN_LEN HF_TOKEN_PATH max_token_len_per_gpu TOKENIZERS_PARALLELISM pass_at_k PWD
    authors secretary SSH_KEY_PATH TOKEN_BATCH_SIZE USE_KEY_VALUE_CACHE MAX_NEW_TOKEN hf_eos_token
    prompt_key reward_key teacher_key judge_key_var webhook_timeout"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_the_name_of_a_secret(name):
    assert is_secret(name)


@pytest.mark.parametrize("name", INNOCENT_NAMES.split())
def test_a_name_that_only_sounds_secret(name):
    assert not is_secret(name)


# In each text, what stands between < and > is the secret.
TEXTS = {
    "dotted key": 'secrets.hub = "<s3cret>" # for the hub',
    "section": '[credentials]\nhub = <s3cret oops>\nall = ["<a>", { b = "<c>" }]\n<s3cret==>\n[model]\nname = "m"',
    "two headers on a line": "[secrets] [<s3cret>]",
    "YAML list below its key": "secrets:\n  [<s3cret>]\nsteps: 1",
    "several lines": 'api_key = """\n<s3cret>\n<a = b>\n"""\nsteps = 1',
    "unclosed quote": 'api_key = <"s3cret>\nsteps = 1',
    "stray quote": 'api_key = <"s3"cret">',
    "inline table": 'a = {token="<s3cret>",steps=1}',
    "one line of JSON": '{"api_key":"<a>","steps":1,"token":<12345>,"secrets":{"b":["<c>"]},"name":"m"}',
    "JSON broken after a key": '{\n"api_key":\n"<s3cret>",\n"steps": 1\n}',
    "JSON in a string": r'a = "{\"api_key\": \"<s3cret>\", \"steps\": 1}"',
    "YAML with a comma": "api_key: <a,s3cret>\nsteps: 1",
    "YAML tag and alias": "api_key: <!s3cret>\npassword: <*s3cret>",
    "YAML flow": "a: {api_key: <a,s3cret>, steps: 1}",
    "YAML block": "a:\n  secrets:\n    all:\n    - <c>\n    pem: <|>\n      <d: e>\n\n      <f>\n  steps: 1",
    "fallback of a variable": "a: ${oc.env:HF_TOKEN,<s3cret>}",
    "export": 'command = "export HF_TOKEN=<s3cret> && true"',
    "quoted export": r'command = "export HF_TOKEN=\"<s3 cret>\"; true", steps = 1',
    "launch line": "HF_TOKEN=<s3cret> uv run rl @ rl.toml --api-key \\\n  <s3cret> --max-tokens 5",
    "list of words": 'args = ["--token", "<s3cret>", "--port", "80"]',
    "curl": "curl -H 'X-Api-Key: <s3cret>' -u me:<s3cret> host",
    "login": "wandb login <s3cret>; docker login -u me -p <s3cret>",
    "login at a host": "wandb login --host https://example.org <s3cret>",
    "login from a pipe": "echo <s3cret> | docker login --password-stdin; echo $PASS | docker login --password-stdin",
    "set": "aws configure set aws_secret_access_key <s3cret>; setenv HF_TOKEN <s3cret>; set -e; set max_tokens 5",
    "set with a dash": "prime config set-api-key <s3cret>",
    "variable and value": "rl --env-vars A 1 HF_TOKEN <secret> --env-vars \\\n  WANDB_API_KEY <s3cret>",
    "variable alone": "rl --key-var MY_API_KEY @ a.toml --pass HF_TOKEN GH_TOKEN a=1 # HF_TOKEN has to be set",
    "webhook": "curl https://hooks.slack.com/services/<T0/B0/s3cret> https://discord.com/api/webhooks/<1/s3cret>",
    "subscript": "os.environ['HF_TOKEN']='<s3cret>'",
    "proxy without a scheme": 'HTTPS_PROXY = "me:<s3cret>@proxy:3128" # image:v1@sha256:12ab',
    "user of an address": "https://<s3cret>@example.org/a.git",
    "password with @ and /": "https://<me:p@ss/word>@example.org/db",
    "query": "https://example.org/a?api_key=<s3cret>&version=2&sig=<s3cret>",
    "form of a token": f'api_key_var = "<hf_{"a1" * 17}>"',
    "reference": "api_key: ${oc.env:KEY}\npassword: ???",
    "reference with an empty fallback": "api_key: ${oc.select:key,${oc.env:KEY,null}}  # optional",
    "bracket in a comment": "# api_key = [<s3cret>\nsteps = 1",
    "required variable": 'HF_TOKEN="${HF_TOKEN:?set it}"',
    "fallback in a script": 'HF_TOKEN="<${HF_TOKEN:-s3cret}>"',
    "shell reference": "export HF_TOKEN=$HF_TOKEN GH_TOKEN=$(cat ~/.gh)",
    "switch": "auth = true # for now",
    "revision and port": "git+https://github.com/a/b@main http://auth.svc:8000/a@b ssh://git@github.com",
    "prose": 'prompt = "Answer with one token: yes or no. Keep the secret, always."',
    "innocent keys": 'max_tokens = 5\ntokenizer.name = "a"\napi_key_var = "OPENAI_API_KEY"',
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_exactly_the_secret_is_masked(text):
    pieces = text.replace(">", "<").split("<")
    assert mask_line("".join(pieces)) == "***".join(pieces[::2])


PIECES = st.sampled_from(["token", "[secrets]", "--token ", "://", "a", '"""', *"=: \n\"'\\[]{},-#@"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PIECES, max_size=15).map("".join))
def test_any_text_is_masked_with_its_lines_kept(text):
    assert mask_line(text).count("\n") == text.count("\n")


def test_data_is_masked_by_key_by_flag_and_inside_text():
    data = {"secrets": {"a": [1], "on": True}, "args": ["--token", "b", "--port", "80"], "run": "x HF_TOKEN=c y"}
    assert masked(data) == {
        "secrets": {"a": ["***"], "on": True},
        "args": ["--token", "***", "--port", "80"],
        "run": "x HF_TOKEN=*** y",
    }


def test_a_value_is_masked_by_the_name_beside_it():
    variables = [{"name": "HF_TOKEN", "value": "a"}, {"name": "HOME", "value": "b"}]
    assert [entry["value"] for entry in masked(variables)] == ["***", "b"]
    assert list(secrets_in(variables)) == ["a"]


BROKEN = {
    "no sign": ("a.toml", 'HF_TOKEN "s3cret"'),
    "no sign or quotes": ("a.toml", "HF_TOKEN s3cret"),
    "two signs": ("a.toml", 'HF_TOKEN == "s3cret"'),
    "arrow": ("a.toml", 'HF_TOKEN => "s3cret"'),
    "no-break space": ("a.toml", 'HF_TOKEN\u00a0= "s3cret"'),
    "no-break space after the sign": ("a.toml", 'HF_TOKEN =\u00a0"s3cret"'),
    "on the next line": ("a.toml", 'HF_TOKEN =\n"s3cret"'),
    "no colon in JSON": ("a.json", '{"env_vars": {"HF_TOKEN" "s3cret"}}'),
    "no colon in YAML": ("a.yaml", "a: 1\nHF_TOKEN s3cret\nb: 2"),
}


@pytest.mark.parametrize(("file", "text"), BROKEN.values(), ids=BROKEN)
def test_a_secret_is_masked_although_its_sign_is_wrong(write, file, text):
    with pytest.raises(pc.ConfigError, match="syntax") as raised:
        pc.compose(write(file, text))
    assert "s3cret" not in str(raised.value) and "HF_TOKEN" in str(raised.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a-hunter2hunter2-b", "a-***-b"),
        ('not "hunter2hu...', 'not "***...'),
        ('not "abc"', 'not "***"'),
        (r'not "quoted\"secret"', 'not "***"'),
        ("abcdef, hunter2, 1", "abcdef, hunter2, 1"),
        ("1", "1"),
    ],
)
def test_a_known_secret_is_masked_wherever_it_turns_up(text, shown):
    assert KnownSecrets(["hunter2hunter2", "abc", 'quoted"secret', "1"]).mask(text) == shown


@pytest.mark.parametrize("words", ["HF_TOKEN s3cret", "A 1 HF_TOKEN s3cret", "HF_TOKEN s3cret==", "HF_TOKEN=s3cret"])
def test_the_word_after_a_secret_variable_is_its_value(words):
    report = pc.check(pc.schema_for("rl", "0.8"), args=["--env-vars", *words.split()])
    assert not report.ok and "s3cret" not in str([item.as_json() for item in report.diagnostics])


def test_a_list_of_variables_holds_no_secret():
    assert masked(["HF_TOKEN", "WANDB_API_KEY"]) == ["HF_TOKEN", "WANDB_API_KEY"]
