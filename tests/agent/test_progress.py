import pytest

from fixwright.agent.progress import why_unfinished

ANNOUNCEMENTS = [
    "Now I'll update the tests.",
    "The slice is mended, so next I’ll update `test_cart.py`.",
    "Slice mended\n\nThat was the cause. Let me run the tests.",
    "Now for the tests.",
    "Updating the tests now.",
    "Ahora voy a actualizar las pruebas.",
    "Jetzt werde ich die Tests anpassen.",
    "合计已修复。接下来我会更新测试。",
    "次にテストを更新します。",
    "이제 테스트를 수정하겠습니다.",
    "Теперь я обновлю тесты.",
    "Şimdi testleri güncelliyorum:",
    "Nyt päivitän testit…",
]
WITHOUT_A_SUBJECT = [
    "Ahora actualizaré las pruebas.",
    "Die Summe stimmt wieder.\n\nAls Nächstes kommen die Tests dran.",
    "Sekarang saya akan memperbarui tes.",
    "Teraz zaktualizuję testy.",
    "سأحدّث الاختبارات الآن.",
    "ต่อไปจะอัปเดตการทดสอบ",
    "The first part is in. Shall I continue?",
]
ENDINGS = [
    "Done.",
    "完成。",
    "All tests pass.",
    "Count every price in a basket",
    "Rotate your deploy key soon.",
    "The slice dropped the first price.",
    "Now everything passes.",
    "Count the first price\n\nThe slice dropped it. Let me know whether refunds matter.",
    "Count the first price\n\nThe slice dropped it. I'll leave the rounding as it is.",
    "Count the first price\n\nNot done: I need to see the refund rules first.",
    "Count the first price\nIt prints:\n\n```\nLoading...\n```",
    "修复合计漏掉第一件商品的问题\n\n切片跳过了第一个价格。",
    "Alle Tests laufen durch.\n\nErsten Preis mitzählen\n\nDer Slice begann bei 1.",
    "If you name the currency, I'll round to it.",
]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("words", ANNOUNCEMENTS)
def test_an_announced_step_is_a_note(words, edited):
    assert why_unfinished(words, edited)


@pytest.mark.parametrize("words", WITHOUT_A_SUBJECT)
def test_after_edits_the_form_tells_in_any_language(words):
    assert why_unfinished(words, edited=True)


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("words", ENDINGS)
def test_an_ordinary_ending_is_no_note(words, edited):
    assert not why_unfinished(words, edited)


@pytest.mark.parametrize(
    "words", ["Funciona como se espera.", "切片从第二个价格开始。", "Which do you want?\n\n1. A.\n2. B."]
)
def test_an_answer_needs_no_subject(words):
    assert not why_unfinished(words, edited=False)
