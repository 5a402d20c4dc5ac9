use super::Scheme::{Pep440, Semver};
use super::*;

fn range(scheme: Scheme, text: &str) -> Versions {
    Versions::range(scheme, text).unwrap_or_else(|| panic!("unreadable: {text}"))
}

fn admits(scheme: Scheme, allowed: &str, request: &str) -> bool {
    Versions::requested(scheme, request).subset_of(&range(scheme, allowed))
}

#[test]
fn ranges_mean_what_their_registry_means() {
    for (scheme, text, inside, outside) in [
        (Semver, "1.4.2", "1.4.2", "1.4.2-postfix.1"),
        (Semver, "^1.4", "1.9.0", "2.0.0-beta.1"),
        (Semver, "^1.4", "1.4.0", "1.5.0-beta.1"),
        (Semver, ">=1.5.0-beta.2", "1.5.0-beta.10", "1.6.0-beta.3"),
        (Semver, "^0.2.1", "0.2.9", "0.3.0"),
        (Semver, ">1.2", "1.3.0", "1.2.5"),
        (Semver, "1.2.3 - 2.3", "2.3.9", "2.4.0"),
        (Semver, "~>1.2", "1.2.9", "1.3.0"),
        (Semver, "<=0.6.2 || >=2025.1.14", "2025.01.14", "0.6.3"),
        (Pep440, ">1.2", "1.2.5", "1.2.post1"),
        (Pep440, "<=1.2", "1.2.0", "1.2.5"),
        (Pep440, "==1.0.0", "1", "1.0.0.post3"),
        (Pep440, ">=1.0rc2", "1.0rc10", "1.0rc1"),
        (Pep440, "<2", "1.9rc1", "2.0rc1"),
        (Pep440, "<2.post1", "2rc1", "2.post1.dev1"),
        (Pep440, "==1.2.3.4", "1.2.3.4", "1.2.3"),
        (Pep440, ">=2024", "1!0.1", "2023.12"),
    ] {
        assert!(admits(scheme, text, inside), "{inside} in {text}");
        assert!(!admits(scheme, text, outside), "{outside} in {text}");
    }
}

#[test]
fn either_notation_works_for_either_registry() {
    for (text, inside, outside) in [
        ("1.2.3", "1.2.3", "1.2.4"),
        ("=v1.2.3", "1.2.3", "1.2.4"),
        ("1.2", "1.2.9", "1.3.0"),
        ("24.04", "24.04", "24.10"),
        ("1.x", "1.2.9", "2.0.0"),
        ("^1.4", "1.9.0", "2.0.0"),
        ("^1.4rc1", "1.9.0", "2.0.0"),
        ("~1.4", "1.4.9", "1.5.0"),
        ("==1.2", "1.2.0", "1.2.1"),
        ("==1.2.*", "1.2.1", "1.3.0"),
        ("!=1.x", "2.0.0", "1.2.3"),
        (">=1.2-next", "1.2.0", "1.1.9"),
        ("!=1.2.3", "1.2.4", "1.2.3"),
        ("~=1.4", "1.9.0", "2.0.0"),
        ("~=1.4.2", "1.4.9", "1.5.0"),
        ("~=1", "1.4.9", "2.0.0"),
        (">= 1.2, <2", "1.2.0", "2.0.0"),
        (">=1.2 <2 || 3", "3.1.0", "2.0.0"),
        ("1.0.0-rc1", "1.0.0rc1", "1.0.0"),
    ] {
        for scheme in [Semver, Pep440] {
            assert!(admits(scheme, text, inside), "{inside} in {text} for {scheme:?}");
            assert!(!admits(scheme, text, outside), "{outside} in {text} for {scheme:?}");
        }
    }
}

#[test]
fn a_slip_is_no_range() {
    for text in ["latest", "", ">=", "=>1", ">=1 and <2", "1 ||", ">=1<2", "~=99999999999999999999.1"] {
        assert!(Versions::range(Semver, text).is_none(), "{text}");
        assert!(Versions::range(Pep440, text).is_none(), "{text}");
    }
    assert!(Versions::range(Semver, "1.2.3.4").is_none());
}

#[test]
fn a_request_is_admitted_only_if_all_that_it_may_get_is() {
    assert!(admits(Semver, "^1", "~1.4 || 1.6.x"));
    assert!(admits(Semver, "1.2 || 1.3", ">1.1 <=1.3"));
    assert!(admits(Semver, "*", "latest"));
    assert!(admits(Pep440, "~=1.0", ">=1.2,<2"));
    for (scheme, request) in [(Semver, "^1 || ^2"), (Semver, "latest"), (Semver, ">2 <1"), (Pep440, ">=1.2")] {
        assert!(!admits(scheme, "^1", request), "{request}");
    }
    assert!(!admits(Semver, "1.2.0", "==1.2"), "npm reads that as 1.2.x");
}

#[test]
fn a_prerelease_does_not_escape_a_deny_or_an_advisory() {
    let (beta, old) = (Versions::requested(Semver, "1.5.0-beta.1"), range(Semver, "<2"));
    assert!(beta.lies_within(&old) && !beta.is_disjoint(&old));
    assert!(Versions::requested(Semver, "0.0.0-canary").lies_within(&range(Semver, "0.x")));
    assert!(Versions::requested(Semver, "2.0.0-beta.1").is_disjoint(&old));
}
