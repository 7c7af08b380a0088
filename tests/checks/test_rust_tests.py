"""Which parts of a Rust source file are tests."""

import pytest

from mandatemarshal.checks import rust_tests

HEAD = "\ufeff#![deny(missing_docs)]\n//! Areas.\n"
CODE = "#[inline]\npub fn area<'a>(side: &'a [u8; 1]) -> u8 { side[0] * side[0] }\n"
MODULE = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn square() { assert_eq!(super::area(&[2]), 4); }\n}"


@pytest.mark.parametrize(
    "item",
    [
        MODULE,
        MODULE.replace("\n", "\r\n"),
        "#[cfg(test)]\nmod tests;",
        "#[cfg(test)]\nuse std::{fs, io};",
        '/// Slow.\n#[allow(unused)]\n#[cfg(all(test, feature = "slow"))]\nmod slow {}',
        '#[tokio::test]\n#[should_panic(expected = "}")]\nasync fn waits() {}',
        "#[test]\nfn braces() { f(r#\"\"\n}\n\"#, ['\u00e9','\"', '}']); /* /* */ } */ // }\n}",
        "#[cfg(test)]\nmacro_rules! each { ($($case:expr),*) => { $(check($case);)* }; }",
    ],
)
def test_a_test_item_is_found_whole(item):
    source = f"{HEAD}{item}\n{CODE}"
    assert rust_tests.find(source) == [item]
    assert rust_tests.replace(source, [item]) == source
    assert rust_tests.code_lines(source) == (HEAD + CODE).splitlines()


@pytest.mark.parametrize(
    "code",
    [
        "#[cfg(not(test))]\nfn now() {}",
        '#[cfg(any(test, feature = "std"))]\nextern crate std;',
        "#[cfg_attr(test, derive(Debug))]\nstruct Side;",
        '// #[test]\n#[doc = "#[test]"]\nconst SAMPLE: &str = "#[test] fn a() {}";',
        "#[cfg(test)]\nmod unfinished {",
    ],
)
def test_other_code_is_no_test(code):
    assert rust_tests.find(f"{code}\n{CODE}") == []
