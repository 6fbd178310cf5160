"""A resolved dump leaves out the keys that their own serializers leave out."""

import tomli
from pydantic import BaseModel, field_serializer

import prime_configs as pc
from prime_configs.loading.any_class import as_schema


class Retries(BaseModel):
    most: int = 2
    wait: float | None = 1.0


class Scoring(BaseModel):
    mode: str = "shared"
    retries: Retries = Retries()


class Agent(BaseModel):
    scoring: Scoring = Scoring()
    whole: Scoring = Scoring()
    broken: Retries = Retries()

    @field_serializer("scoring")
    def _only_overrides(self, scoring):
        return scoring.model_dump(exclude_unset=True)

    @field_serializer("whole")
    def _everything(self, scoring):
        return scoring.model_dump()

    @field_serializer("broken")
    def _fails(self, retries):
        raise RuntimeError


class Run(BaseModel):
    agents: list[Agent]


def test_only_the_keys_that_were_set_are_saved():
    schema = as_schema(Run)
    config = pc.load(schema, {"agents": [{"scoring": {"retries": {"most": 2}}}, {}]})
    text = pc.dumps(config, resolved=True)

    for first, second in (tomli.loads(text)["agents"], config.model_dump()["agents"]):
        assert (first["scoring"], second["scoring"]) == ({"retries": {"most": 2}}, {})
        assert (first["whole"]["mode"], first["broken"]["most"]) == ("shared", 2)
    assert config.agents[0].scoring.mode == "shared"
    assert pc.loads(schema, text).agents[0].scoring.model_fields_set == {"retries"}
