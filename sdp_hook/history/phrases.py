"""What commit messages say, in the common human languages.

Phrases are looked for as plain text: a regex of them takes longer to compile than the hook may spend on
history.
"""

# ruff: noqa: RUF001

import re
from functools import lru_cache

_MARKS = '!"#$%&()*+,-/:;<=>?@[\\]^`{|}~'
_WITHOUT_SPACES = "\u2600"  # from here on: emoji, Chinese, Japanese and Korean
_KEY_LENGTH = 3
# Every phrase, under the start of one of its words, so that a text is searched for only a few.
_BY_KEY: dict[str, list[str]] = {}


def spaced(text: str) -> str:
    """In lower case, with a space on each side of every word and mark. `os.path` and `a_b` stay whole."""
    text = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if not text.isascii():
        text = re.sub(r"[\da-zß-ž_'.]+|[^\w\s]", r" \g<0> ", text)
    for mark in filter(text.__contains__, _MARKS):
        text = text.replace(mark, f" {mark} ")
    text = f" {' '.join(text.split())} "
    return text.replace(" '", " ").replace("' ", " ").replace(". ", " . ").replace("  ", " ")


def phrases(listed: str) -> frozenset[str]:
    """`_` is a space, and `*` stands for the rest of a word."""
    needles = []
    for phrase in listed.split():
        if phrase >= _WITHOUT_SPACES:
            needle, key = phrase.replace("_", " "), phrase[0]
        else:
            needle = f" {phrase.replace('_', ' ')} ".replace(" *", "").replace("* ", "")
            key = max(needle.split(), key=len)[:_KEY_LENGTH] if needle[0] == " " else ""
        needles.append(needle)
        _BY_KEY.setdefault(key, []).append(needle)
    return frozenset(needles)


@lru_cache(maxsize=16)
def _said(text: str) -> frozenset[str]:
    keys = {word[:_KEY_LENGTH] for word in text.split()}.union([""], () if text.isascii() else text)
    return frozenset([needle for key in _BY_KEY.keys() & keys for needle in _BY_KEY[key] if needle in text])


def said(text: str, wanted: frozenset[str]) -> frozenset[str]:
    return _said(text) & wanted


def says(text: str, *wanted: frozenset[str]) -> bool:
    return not all(map(_said(text).isdisjoint, wanted))


def without(text: str, unwanted: frozenset[str]) -> str:
    for phrase in sorted(said(text, unwanted)):
        text = text.replace(phrase, " ~ " if phrase.endswith(" ") else " ~")
    return text


FIX_EMOJI = ("🐛", "🐞", "🚑", "🩹", ":bug:", ":ambulance:", ":adhesive_bandage:")
OTHER_EMOJI = tuple(
    """✨ 📝 📚 ✏ 🎨 ♻ ✅ 🧪 🚨 💚 👷 ⬆ ⬇ 📌 🔖 🔥 🚚 💡 🎉 ➕ ➖ 🏷 📄 ⚡ 🔧 🔨 🌐 💬
    :sparkles: :memo: :books: :pencil :art: :recycle: :white_check_mark: :test_tube: :rotating_light:
    :green_heart: :construction_worker: :arrow_ :pushpin: :bookmark: :fire: :truck: :bulb: :tada: :heavy_
    :label: :page_facing_up: :zap: :wrench: :hammer: :globe_with_meridians: :speech_balloon:""".split()
)
FIX_KINDS = frozenset("fix fixes bug bugfix hotfix".split())
OTHER_KINDS = frozenset(
    """bench benches build chore ci cleanup deps doc docs documentation enh example examples feat feature
    lint optim perf refactor regtest regtests release reorg style test tests tst types typing""".split()
)
CHORE_KINDS = frozenset("ci doc docs documentation example examples lint style test tests tst".split())

FIXES = phrases("fix fixes fixed fixing bugfix* hotfix* bug bugs buggy repair repairs repaired")
FIXES_ABROAD = phrases(
    """修复 修復 修正 解决 解決 修掉 不具合 バグ 直す 直した 버그 픽스 해결 고침 오류_수정
    에러_수정 문제_수정 현상_수정
    오류수정 исправ* почин* пофикс* фикс фиксы багфикс* устран* баг бага
    баги виправ* corrig* correç* correcao correcci* correction_d*
    correctif* arregl* consert* solucion* repara répar* résou* résol*
    behoben behebe* behebt *behebung korrigier* korrektur* gefixt
    repariert corrett* corregg* correzion* risolt* risolv* napraw*
    opgelost düzelt* sửa_lỗi perbaik*"""
)
# Japanese 修正 is any edit, so it counts only beside a fault.
JAPANESE_FAULTS = phrases(
    "不具合 バグ エラー クラッシュ 問題 例外 落ち 漏れ ない 誤 ミス リーク しまう ずれ 崩れ 失敗"
)
# Each holds a word of another list, in another sense.
LOOKALIKES = phrases(
    """fixed_- fixed_size fixed_width fixed_length fixed_point a_fixed
    the_fixed use_fixed using_fixed of_fixed to_fixed with_fixed
    for_fixed from_fixed support_fixed add_fixed quick_fix quick_-_fix
    -_-_fix bug_report* bug_track* bug_template* bug_bounty bug_icon
    report_a_bug report_bugs crash_test* crash_-_test* crash_report*
    crash_log* crash_dump* crash_handl* crash_recovery crash_analytics
    crash_-_safe leak_detect* leak_check* deadlock_detect*
    overflow_menu* text_-_overflow overflow_- hang_up
    linear_regression* logistic_regression* regression_test*
    regression_model* regression_suite line_breaks page_breaks
    fail_fast fail_- bad_request doesn't_need does_not_need
    remove_workaround 解决方案 解決策 バグ報告 버그_리포트 버그_신고 버그_제보"""
)

# A fault whatever is around it.
FAULTS = phrases(
    """crash crashe* crashing segfault* segmentation_fault sigsegv panics
    panicked npe npes nullpointer* null_pointer_deref*
    null_pointer_exception null_deref* nil_pointer_deref* deadlock*
    hang hangs overflow overflows underflow* leak leaks leaked leaking
    memleak* race_condition* data_race* a_race regression regressions
    corrupt* use_-_after_-_free use_after_free uaf double_free
    double_-_free off_-_by_-_one off_by_one out_of_bound*
    out_-_of_-_bound* infinite_loop* endless_loop* infinite_recursion
    uncaught division_by_zero divide_by_zero undefined_behavio*
    buffer_overrun 崩溃 闪退 死锁 空指针 内存泄 クラッシュ 크래시 падени* absturz*
    plantage"""
)
# A fault in a subject. In a body, they explain all kinds of work.
SYMPTOMS = phrases(
    """incorrect* wrong wrongly erroneous* broke broken breaks fails bad spurious* accidental* mistakenly
    correct correctly corrected corrects properly guard_against null_check* nil_check*
    false_positive* false_negative* not_work* don't_work prevent prevents stuck works_again bogus
    uninitiali* unhandled forgot* busy_-_loop*"""
)
# A fault when it is the statement itself: "cannot save", but not "warn if we cannot save".
COMPLAINTS = phrases(
    """doesn't does_not should_not shouldn't cannot can't can_not can_fail may_fail failed failing lost
    not_getting not_being is_not are_not isn't didn't did_not workaround_for work_around
    won't unable_to mismatch* inconsisten* problem problems to_work works twice too_little
    too_early too_late too_many double_- respect preserve throws gets_stuck"""
)
# A fault where it is what a commit avoids or resolves.
CURES = phrases("avoid* resolve resolves resolved solve solves solved address addresses stop stops handle")
ERRORS = phrases("*error *errors *exception *exceptions problem problems failure* panic race races")
TROUBLES = ERRORS | phrases("issue issues")
TELLS_OF_A_FIX = phrases(
    """fixes_a fixes_an fixes_the this_fixes fix_this_by fix_it_by the_fix_is fixed_issue fixed_bug
    fixed_an_issue fixed_a_bug fixed_regression the_bug this_bug a_bug_where a_bug_in a_bug_that
    bug_introduced regression_from regression_introduced regression_in regressed a_regression"""
)
HAPPENED = phrases(
    """caus* led_to lead_to leads_to leading_to result_in results_in resulted_in resulting_in would could
    was were previously otherwise avoid* prevent* fix* trigger* crashed crashes leaked"""
)
CORRECTS = phrases("don't do_not never avoid ensure make_sure handle check keep stop restore missing")

ADDS = frozenset(
    """add adds added adding implement implements implemented introduce introduces introduced create enable
    new support allow let refactor refactored refactoring rename bump document upgrade optimize
    simplify speed""".split()
)
# Work of another kind, unless the subject itself names a fault.
IMPROVES = frozenset(
    """improve improves improved reduce cache replace migrate switch move drop deprecate warn expose extend
    release""".split()
)
# Work that closes an issue without repairing anything.
TIDIES = frozenset(
    """update updates updated remove removes removed delete clean cleanup tidy pin unpin publish prepare sync
    modernize modernise convert port reorganize restructure reformat translate split extract configure
    regenerate mention clarify test""".split()
)
ADDS_ABROAD = phrases(
    """新增 添加 增加 追加 추가 добав* añad* agreg* adicion* hinzugefügt hinzufügen
    ajout* aggiun*"""
)
# An addition that is a cure.
GUARDS = phrases(
    """to_fix and_fix* ,_fix* ;_fix* ._fix* (_fix* fix_for which_fixes to_avoid to_prevent null_check*
    nil_check* missing"""
)

# What is done for a tool's sake, or to retire something.
UPKEEP = phrases(
    """deprecate deprecates deprecating deprecation deprecations deprecationwarning* fix_deprecated
    use_of_deprecated usage_of_deprecated uses_of_deprecated instead_of_deprecated replace_deprecated
    remove_deprecated as_deprecated type_annotation* type_hint* typehint* type_fix* typing_fix* fix_typing_of
    type_checker* fix_types pyupgrade pre_-_commit.ci compiler_warning* compile_warning* build_warning*
    unused_variable* unused_import* styleci style_ci cs_-_fixer cs_fixer cs_fix* fix_cs fixed_cs autofix.ci
    automated_fixes automatic_fixes restyled code_style coding_style coding_standard* style_fix* styling_fix*
    formatting_fix* format_fix* lint_fix* linting_fix*"""
)
TYPOS = phrases("typo typos misspel* grammar_mistake* grammatical wording")
CHORES_ABROAD = phrases(
    """错别字 錯別字 错字 拼写 文档 文檔 注释 註解 单测 单元测试 测试用例 代码格式 代码风格 编译警告
    冲突 誤字 脱字 タイポ
    ドキュメント コメント テスト 오타 문서 주석 테스트 опечат* документаци* комментари* тест
    тесты тестов тестах errata* ortogr* digitação documentaci*
    documentaç* documentazione comentario* comentário* pruebas testes
    tippfehler rechtschreib* schreibfehler dokumentation kommentar*
    coquille* orthographe faute_de_frappe commentaire* refuso refusi
    literówk*"""
)
# Chores wherever they end a phrase: "in the docs", but not "the docs viewer".
CHORES = frozenset(
    """spelling doc docs javadoc javadocs jsdoc kdoc phpdoc rustdoc godoc docstring docstrings
    documentation readme readme.md changelog lint lints linter linting clippy flake8 pep8 pylint
    mypy eslint rubocop shellcheck codespell checkstyle findbugs spotbugs pmd codestyle test tests
    testcase testcases unittest unittests ut flaky flakiness ci ruff phpstan psalm phpcs pyright
    ktlint detekt golangci swiftlint sonar sonarqube prettier pint spotless gofmt rustfmt isort biome
    stylelint standardrb rector""".split()
)
# Chores only as the very thing fixed: "fix formatting", but not "fix formatting of dates".
CHORES_IF_FIXED = frozenset(
    """comment comments style styling formatting format indentation indent whitespace warning
    warnings typing hints
    spec specs build builds compilation link links example examples merge conflict conflicts review
    grammar imports typings annotations""".split()
)
QUALIFIERS = frozenset(
    """up a an the some more few minor small code coding compiler compile build merge type broken dead
    unused outdated stale wrong incorrect misleading trailing review gcc clang deprecation""".split()
)
ENDS_A_PHRASE = frozenset(
    """in on for and to with by using due after about error errors issue issues problem problems failure
    checks rules complaints findings
    failures warning warnings offense offenses violation violations mistake mistakes case cases
    suite comment comments link links build fix fixes fixed repaired again""".split()
)
# What follows one of these is the circumstance of a fix, not its object.
CLAUSES = phrases(
    """when if while where since because that which causing caused found discovered revealed reported
    exposed detected uncovered so and_add* and_update* with ,_add* ; . + &"""
)
# A revert's reason.
BREAKS = phrases(
    """broke broken breaks breakage bug bugs buggy regress* incorrect* wrong fails failure* not_work*
    to_fix fixes_#"""
)
BREAKS_A_CHORE = phrases("the_build the_ci ci_fail* test_fail* the_tests broke_ci breaks_ci flaky")
