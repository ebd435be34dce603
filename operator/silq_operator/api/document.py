"""Records that keep the JSON that they were made from, so that a later release cannot change their hash."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import ModelWrapValidatorHandler, PrivateAttr, model_serializer, model_validator

from silq_operator.api.base import Json, Model


def as_given(value: Any) -> Any:
    """Returns a value as JSON, without nulls and without the defaults that its models filled in."""
    if isinstance(value, Document):
        return value.wire()
    if isinstance(value, Model):
        given = {name: each for name, each in value if name in value.model_fields_set}
        return _by_alias(type(value), given)
    if isinstance(value, dict):
        return {key: as_given(each) for key, each in value.items() if each is not None}
    return [as_given(each) for each in value] if isinstance(value, list) else value


def _by_alias(model: type[Model], values: Mapping[str, Any]) -> Any:
    aliases = {name: field.alias for name, field in model.model_fields.items()}
    return as_given({aliases.get(name, name): each for name, each in values.items()})


class Document(Model):
    # Its attributes have this release's defaults, but it is written and hashed without them.
    _source: Json = PrivateAttr()

    @model_validator(mode="wrap")
    @classmethod
    def _keep_source(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        document = validate(data)
        if isinstance(data, dict):
            document._source = _by_alias(cls, data)
        return document

    @model_serializer
    def _write_source(self) -> Json:
        return self._source

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Pydantic's own would change the attributes and keep the old source."""
        aliases = {name: str(field.alias) for name, field in type(self).model_fields.items()}
        changes = {aliases[name]: each for name, each in (update or {}).items()}
        return self.model_validate(self._source | changes)
