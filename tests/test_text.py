from tedlearn.text import printable


def test_controls_are_spelled_out_and_scripts_kept():
    assert printable("\x1b[2J\x9b\r\n\u202e\ud800") == r"\x1b[2J\x9b\r\n\u202e\ud800"
    assert printable("été 中文 👩‍💻") == "été 中文 👩‍💻"
