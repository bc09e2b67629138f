"""From documents to all the strings that a model reads of them."""

from collections.abc import Sequence

from gram_cnn.core.document import Document
from gram_cnn.models.model_folder import Model
from gram_cnn.text import tokens


def prepare(documents: Sequence[Document], model: Model) -> tokens.Tokens:
    """Tokenises, and adds the column of long forms if the model reads one."""
    result = tokens.tokenize(documents, model.text, model.vectors)
    if model.text.long_forms:
        from gram_cnn.network.long_forms import long_forms

        words = result.columns["words"]
        names, ids = long_forms(words.names, words.ids, result.owners(), model.text.layout)
        result.columns["long_forms"] = tokens.Column(names.numpy(), ids.numpy())
    return result
