//! Tests that generated cases are deterministic and that saved cases round-trip.

use std::assert_matches;

use lc3_difftest::{Campaign, Case, Generator, ParseError};

#[test]
fn generate_case_depends_only_on_seed_and_number() {
    let later_first = [9, 3].map(|number| Campaign::new(5, &Generator::ALL).generate_case(number));
    assert_eq!(later_first[1], Campaign::new(5, &Generator::ALL).generate_case(3));
    assert_ne!(later_first[1], Campaign::new(6, &Generator::ALL).generate_case(3));
    assert_ne!(later_first[0], later_first[1]);
}

#[test]
fn case_text_round_trips() {
    for number in 0..60 {
        let (_, case) = Campaign::new(2, &Generator::ALL[..5]).generate_case(number);
        assert_eq!(case.to_string().parse::<Case>().unwrap(), case);
        if number % 6 == 0 {
            assert_eq!(case.format_listing().replace('\n', "\r\n").parse::<Case>().unwrap(), case);
        }
    }
}

#[test]
fn case_parser_reports_invalid_input() {
    let error = |text: &str| text.parse::<Case>().unwrap_err();
    assert_matches!(error(".ORIG x3000\nHALT"), ParseError::NotACase);
    assert_matches!(error("; fuzz run: 5\n; fuzz rum: 5"), ParseError::Setting { line: 2, .. });
    assert_matches!(error("; fuzz run: 5\n.ORIG x3000\nADD R9"), ParseError::Assembly(_));
}
