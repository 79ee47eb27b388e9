"""Each usual framework: its case is found, its command is printed, and skipping it is noticed."""

from typing import NamedTuple

import pytest

from repos import report, scan

SOURCES = {
    ".py": "def rate(a):\n    return a + %s\n",
    ".go": "package shop\nfunc rate(a int) int {\n\treturn a + %s\n}\n",
    ".rs": "fn rate(a: u8) -> u8 {\n    a + %s\n}\n",
    ".ts": "export function rate(a) {\n  return a + %s\n}\n",
    ".java": "class Rate {\n  int rate(int a) {\n    return a + %s;\n  }\n}\n",
    ".kt": "fun rate(a: Int): Int {\n  return a + %s\n}\n",
    ".cs": "class Rate {\n  int Of(int a) {\n    return a + %s;\n  }\n}\n",
    ".rb": "def rate(a)\n  a + %s\nend\n",
    ".php": "<?php\nfunction rate($a) {\n  return $a + %s;\n}\n",
    ".cpp": "int rate(int a) {\n  return a + %s;\n}\n",
    ".swift": "func rate(a: Int) -> Int {\n  return a + %s\n}\n",
    ".groovy": "class Rate {\n  int rate(int a) {\n    return a + %s\n  }\n}\n",
    ".dart": "int rate(int a) {\n  return a + %s;\n}\n",
    ".scala": "object Rate {\n  def rate(a: Int) = {\n    a + %s\n  }\n}\n",
}


class Framework(NamedTuple):
    path: str
    around: str
    case: str
    name: str
    command: str | None
    skip: tuple[str, str]
    files: dict


FRAMEWORKS = {
    "unittest under pytest": Framework(
        "tests/test_rate.py",
        "class TestRate(TestCase):\n    limit = 1\n%s",
        "    def test_zero(self):\n        check('''\ndef test_inside():\n''')\n",
        "test_zero",
        "pytest tests/test_rate.py -k test_zero",
        ("    def test_zero", "    @unittest.skip('x')\n    def test_zero"),
        {"pytest.ini": ""},
    ),
    "django": Framework(
        "shop/tests.py",
        "class RateTests(TestCase):\n    limit = 1\n%s",
        "    def test_zero(self):\n        check(0)\n",
        "test_zero",
        None,
        ("        check", "        self.skipTest('x')\n        check"),
        {},
    ),
    "go": Framework(
        "api/shop/rate_test.go",
        "package shop\n%s",
        "func TestZero(t *testing.T) {\n\tcheck(t, 0)\n}\n",
        "TestZero",
        "(cd api && go test ./shop -run '^TestZero$')",
        ("\tcheck", '\tt.Skip("x")\n\tcheck'),
        {"api/go.mod": ""},
    ),
    "cargo": Framework(
        "src/rate.rs",
        "#[cfg(test)]\nmod tests {\n%s}\n",
        "    #[test]\n    fn zero() {\n        check(0);\n    }\n",
        "zero",
        None,
        ("    fn zero", "    #[ignore]\n    fn zero"),
        {"Cargo.toml": '[package]\nname = "shop"\n'},
    ),
    "jest": Framework(
        "src/rate.test.ts",
        "describe('rate', () => {\n%s})\n",
        '  it("isn\'t $(0); `x`", () => {\n    check(0)\n  })\n',
        "isn't $(0); `x`",
        "npx jest --runTestsByPath src/rate.test.ts",
        ("describe(", "describe.skip("),
        {"package.json": '{"scripts": {"test": "jest"}}'},
    ),
    "vitest": Framework(
        "src/rate.test.ts",
        "import { test } from 'vitest'\n%s",
        "test.each([\n  [0],\n])('takes %i', (a) => {\n  check(a)\n})\n",
        "takes %i",
        "npx vitest run src/rate.test.ts",
        ("test.each", "test.skip.each"),
        {"package.json": '{"devDependencies": {"vitest": "3", "jest": "29"}}'},
    ),
    "maven": Framework(
        "src/test/java/RateTest.java",
        "class RateTest {\n%s}\n",
        "  @Test\n  void zero() {\n    check(0);\n  }\n",
        "zero",
        None,
        ("  @Test", "  @Disabled\n  @Test"),
        {"pom.xml": ""},
    ),
    "gradle": Framework(
        "app/src/test/kotlin/RateTest.kt",
        "class RateTest {\n%s}\n",
        "  @Test fun `is zero`() {\n    check(0)\n  }\n",
        "is zero",
        None,
        ("class", "@Ignore\nclass"),
        {"gradlew": "", "app/build.gradle.kts": ""},
    ),
    "dotnet": Framework(
        "Shop.Tests/RateTests.cs",
        "class RateTests\n{\n%s}\n",
        "  [Fact]\n  public void Zero()\n  {\n    Check(0);\n  }\n",
        "Zero",
        None,
        ("[Fact]", '[Fact(Skip = "x")]'),
        {"Shop.Tests/Shop.Tests.csproj": ""},
    ),
    "rspec": Framework(
        "spec/rate_spec.rb",
        "describe Rate do\n%send\n",
        "  it 'is zero' do\n    check 0\n  end\n",
        "is zero",
        None,
        ("  it", "  xit"),
        {"Gemfile": ""},
    ),
    "phpunit": Framework(
        "tests/RateTest.php",
        "<?php\nclass RateTest {\n%s}\n",
        "  /** @test */\n  public function is_zero() {\n    check(0);\n  }\n",
        "is_zero",
        None,
        ("    check", "    $this->markTestSkipped();\n    check"),
        {"phpunit.xml.dist": ""},
    ),
    "googletest": Framework(
        "tests/rate_test.cpp",
        "#include <a>\n%s",
        "TEST_F(Rate, Zero) {\n  check(0);\n}\n",
        "Rate.Zero",
        None,
        ("  check", "  GTEST_SKIP();\n  check"),
        {},
    ),
    "catch2": Framework(
        "tests/rate_test.cpp",
        "#include <a>\n%s",
        'TEST_CASE("is zero", "[rate]") {\n  check(0);\n}\n',
        "is zero",
        None,
        ("  check", '  SKIP("x");\n  check'),
        {},
    ),
    "xctest": Framework(
        "Tests/RateTests.swift",
        "class RateTests: XCTestCase {\n%s}\n",
        "  func testZero() {\n    check(0)\n  }\n",
        "testZero",
        None,
        ("    check", "    throw XCTSkip()\n    check"),
        {},
    ),
    "scalatest": Framework(
        "src/test/scala/RateSpec.scala",
        "class RateSpec {\n%s}\n",
        '  it should "be zero" in {\n    check(0)\n  }\n',
        "be zero",
        None,
        (" in {", " ignore {"),
        {},
    ),
    "ginkgo": Framework(
        "shop/rate_test.go",
        'package shop\nvar _ = Describe("rate", func() {\n%s})\n',
        '\tIt("is zero", func() {\n\t\tExpect(rate(0)).To(Equal(0))\n\t})\n',
        "is zero",
        None,
        ("\tIt(", "\tPIt("),
        {"go.mod": ""},
    ),
    "spock": Framework(
        "src/test/groovy/RateSpec.groovy",
        "class RateSpec extends Specification {\n%s}\n",
        '  def "is zero"() {\n    expect:\n    rate(0) == 0\n  }\n',
        "is zero",
        None,
        ('  def "is', '  @Ignore\n  def "is'),
        {},
    ),
    "rspec with no title": Framework(
        "spec/rate_spec.rb",
        "describe Rate do\n%send\n",
        "  it { expect(rate(0)).to eq(0) }\n",
        None,
        None,
        ("Rate do", "Rate, 'slow', :skip do"),
        {},
    ),
    "dart": Framework(
        "test/rate_test.dart",
        "void main() {\n%s}\n",
        "  test('is zero', () {\n    expect(rate(0), 0);\n  });\n",
        "is zero",
        None,
        ("  });", "  }, skip: true);"),
        {},
    ),
    "a focus elsewhere": Framework(
        "src/rate.test.ts",
        "it('is one', () => {\n  check(1)\n})\n%s",
        "it('is zero', () => {\n  check(0)\n})\n",
        "is zero",
        None,
        ("it('is one", "it.only('is one"),
        {},
    ),
    "a framework that we do not know": Framework(
        "tests/rate_test.cpp",
        "#include <a>\n%s",
        "Scenario zero([] {\n  assert_that(rate(0), is(0));\n});\n",
        None,
        None,
        ("  assert_that", "  SKIP();\n  assert_that"),
        {},
    ),
}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_fixs_case_is_named_and_guarded(repo, name):
    path, around, case, title, command, skip, files = FRAMEWORKS[name]
    extension = f".{path.rpartition('.')[2]}"
    source = f"src/rate{extension}"

    def state(value, case):
        found = {source: SOURCES[extension] % value}
        return found | {path: found.get(path, "") + around % case}

    repo.import_commits([("Start", state(1, "") | files), ("Fix a crash", state(2, case))])
    repo.stage(state(3, case))
    (fix,) = report(repo.path, "--staged")["files"][0]["past_fixes"]
    assert (fix["tests"], fix["command"]) == ([{"path": path, "case": title, "state": "kept"}], command)
    skipped = state(2, case)
    for files, verb in ((skipped | {path: skipped[path].replace(*skip)}, "Skips"), (state(2, ""), "Deletes")):
        repo.stage(files)
        assert f"{verb} the test of the fix" in scan(repo.path, "--hook").out
