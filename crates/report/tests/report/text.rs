use learnable_report::{Chapter, Findings, Plot, Report, Section, Table, drawing};
use rstest::rstest;

fn pictures(text: &str) -> [String; 4] {
    let names = [text.to_owned()];
    [
        Plot::new(text, text, text).grouped([1], [1], &[0], &names).svg(),
        drawing::matrix(text, &names, &names, |_, _| 1),
        drawing::bars(text, &[(text.into(), 1.0)]),
        drawing::tree(text, &[(0, text.into()), (1, text.into())]),
    ]
}

#[rstest]
#[case("a\u{fffe}b\u{ffff}", "a\u{fffd}b\u{fffd}")]
#[case("a\0b\x1b[2J\u{9b}c", "a b [2J c")]
#[case("</text><script>x</script>", "</text><script>x</script>")]
#[case("]]>&amp;\"'<!--", "]]>&amp;\"'<!--")]
#[case("Zoë 東京 🙂", "Zoë 東京 🙂")]
fn any_text_is_only_text_in_a_valid_picture(#[case] text: &str, #[case] shown: &str) {
    for svg in pictures(text) {
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(!document.descendants().any(|node| node.has_tag_name("script")));
        let texts = document.descendants().filter(|node| node.has_tag_name("text"));
        assert!(texts.filter(|node| node.text().map(str::trim) == Some(shown)).count() >= 2);
    }
}

#[test]
fn long_texts_are_cut() {
    for svg in pictures(&"é".repeat(100_000)) {
        assert!(svg.len() < 10_000 && svg.contains("é…"), "{}", svg.len());
    }
}

#[test]
fn a_page_holds_no_character_that_html_forbids() {
    let text = "a\0\x1b\u{fffe}";
    let findings = Findings::new().table(Table::new(text, [text]).text_row([text]));
    let chapter = Chapter::new(text, vec![Section::new(text, text).findings(findings)]);
    let page = Report::new(text).chapter(chapter).html();
    assert!(!page.contains(['\0', '\x1b', '\u{fffe}']) && page.contains("<td>a  \u{fffd}</td>"));
}
