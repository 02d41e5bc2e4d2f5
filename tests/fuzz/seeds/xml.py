WORDS = ["<Contents>", "</Contents>", "<Key>", "</Key>", "&amp;", "&#x41;", "&#"]


def seeds():
    yield b"<List><Contents><Key>a&lt;b&#10;&#x26;</Key><Size>1</Size></Contents><Contents></Contents></List>"
