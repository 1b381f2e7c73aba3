import unicodedata

from hypothesis import given, settings, strategies as st

from pawlak.data.encoder import Encoder

LETTERS = "aAfisStk17 .'+_%-éÉệßİıΣςжЖ北ガ각\u2019\n"
OTHER_FORMS = {
    "fi": "ﬁ",
    "ss": "ß",
    "s": "\u017f",
    "k": "\u212a",
    "i": "İ",
    "ガ": "ｶﾞ",
    " ": "\u3000",
}
pads = st.text(" \t\r\n\u00a0\ufeff", max_size=2)


@st.composite
def respellings(draw, word):
    for usual, other in OTHER_FORMS.items():
        word = word.replace(usual, other, draw(st.integers(0, 1)))

    def forms(c):
        wide = chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c
        return [c, c, c.upper(), c.lower(), wide, unicodedata.normalize("NFD", c)]

    word = "".join(draw(st.sampled_from(forms(character))) for character in word)
    start, end = draw(st.sampled_from(["", "", "'"])), draw(st.sampled_from(["", ".", ",00"]))
    return draw(pads) + start + word + end + draw(pads)


@settings(max_examples=1500)
@given(st.text(LETTERS, min_size=1, max_size=7).map(str.strip).filter(bool), st.data())
def test_every_spelling_that_predict_knows_is_listed_for_sql_or_refused_by_it(word, data):
    encoder, cell = Encoder("x", values=[word]), data.draw(respellings(word))
    vocabulary, texts = encoder.vocabulary, encoder.texts_of([0])
    if vocabulary.code(cell) != 0:
        return
    trimmed = cell.strip(" ")
    lowered = trimmed.encode().lower().decode()
    assert cell in vocabulary.lookalikes(texts) or any(
        trimmed in each["trimmed"] or lowered in each["lowered"]
        for each in (texts, vocabulary.with_needless_marks(texts))
    )
