use std::io::Write;

use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_graphical::files::Format::{Bif, Hugin, Uai, XmlBif};
use learnable_graphical::files::{FileError, Format, Network, read, read_evidence};
use learnable_graphical::{BayesianNetwork, Evidence, JunctionTree};
use rstest::rstest;

use crate::{assert_refused, chest_clinic};

const BIF_ROWS: &str = "network garden { property author = Ann's; }
variable rain { type discrete [ 2 ] { no, yes }; }
variable hose { type discrete [ 3 ] { off, <5, 5-12/h }; }
variable wet { type discrete [ 2 ] { no, yes }; }
probability ( wet | rain, hose ) {
  (yes, <5) 0.125, 0.875;
  (no, off) 1.0, 0.0;
  default 0.25, 0.75;
  (no, <5) 5e-1, .5;
}
probability ( rain ) { table 0.75, 0.25; }
probability ( hose ) { table 0.5, 0.25, 0.25; }";

const BIF_TABLE: &str = r#"// As JavaBayes writes it.
Any text, even about a variable or a probability, may stand between blocks.
network "garden" { /* three { variables */ property "a;b}" ; }
variable "rain" { type discrete[2] { "no" "yes" }; property "position = (1, 2)" ; }
variable "hose" { type discrete[3] { "off" "<5" "5-12/h" }; }
variable "wet" { type discrete[2] { "no" "yes" }; }
probability ( "rain" ) { table 0.75 0.25 ; }
probability ( "hose" ) { table 0.5 0.25 0.25 ; }
probability ( "wet" "rain" "hose" ) { //12 values
  table 1 0.5 0.25 0.25 0.125 0.25  0 0.5 0.75 0.75 0.875 0.75 ; }"#;

const XML: &str = r#"
<?xml version="1.0"?>
<!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>
<BIF VERSION="0.3"><NETWORK><NAME>garden</NAME>
<VARIABLE TYPE="nature"><NAME> rain </NAME><OUTCOME>no</OUTCOME><OUTCOME>yes</OUTCOME></VARIABLE>
<VARIABLE><NAME>hose</NAME><OUTCOME>off</OUTCOME><OUTCOME>&lt;5</OUTCOME><OUTCOME>5-12/h</OUTCOME></VARIABLE>
<VARIABLE><NAME>wet</NAME><OUTCOME>no</OUTCOME><OUTCOME><![CDATA[yes]]></OUTCOME></VARIABLE>
<DEFINITION><FOR>rain</FOR><TABLE>0.75 0.25</TABLE></DEFINITION>
<DEFINITION><FOR>hose</FOR><TABLE>0.5 0.25 0.25</TABLE></DEFINITION>
<DEFINITION><FOR>wet</FOR><GIVEN>rain</GIVEN><GIVEN>hose</GIVEN>
<TABLE>1 0 0.5 0.5 0.25 0.75<!-- rain -->0.25 0.75 0.125 0.875 0.25 0.75</TABLE></DEFINITION>
</NETWORK></BIF>"#;

const HUGIN: &str = r#"net { node_size = (80 40); HR_Desc = "100% \"true\"; }"; }
node rain { label = "Rain?"; states = ("no" "yes"); position = (1 2); }
discrete node hose { states = ("off" "<5" "5-12/h"); }
node wet { states = ("no" "yes"); }
potential (rain) { data = (3 1); experience = (10); }
potential (hose |) { data = (0.5 0.25 0.25); }
potential (wet | rain hose) {
  data = (((1 0) (0.5 0.5) (0.25 0.75)) % rain=no
          ((0.25 0.75) (0.125 0.875) (0.25 0.75)));
}"#;

const UAI: &str = "BAYES\n3\n2 3 2\n3\n3 0 1 2\n1 0\n1 1 # the hose
12\n1 0 0.5 0.5 0.25 0.75 0.25 0.75 0.125 0.875 0.25 0.75\n2\n0.75 0.25\n3\n0.5 0.25 0.25";

const ALL: [(Format, &str); 5] =
    [(Bif, BIF_ROWS), (Bif, BIF_TABLE), (XmlBif, XML), (Hugin, HUGIN), (Uai, UAI)];

fn garden() -> Result<BayesianNetwork> {
    let wet = [1.0, 0.0, 0.5, 0.5, 0.25, 0.75, 0.25, 0.75, 0.125, 0.875, 0.25, 0.75];
    BayesianNetwork::new()
        .with("rain", &["no", "yes"], &[], &[0.75, 0.25])?
        .with("hose", &["off", "<5", "5-12/h"], &[], &[0.5, 0.25, 0.25])?
        .with("wet", &["no", "yes"], &["rain", "hose"], &wet)
}

#[test]
fn every_format_gives_the_same_network_however_it_was_saved() {
    let expected = garden().unwrap();
    for (format, text) in ALL {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            text.into(),
            text.replace('\n', "\r").into(),
            windows.into(),
            utf16,
            gzip.finish().unwrap(),
        ] {
            let Network::Bayesian(network) = read(&bytes[..], format).unwrap() else {
                panic!("{text}")
            };
            assert_eq!(network.graph().factors(), expected.graph().factors(), "{text}");
            assert!(format == Uai || network.graph() == expected.graph(), "{text}");
        }
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(&vec![b' '; 1 << 20]).unwrap();
    let error = read(&gzip.finish().unwrap().repeat(100)[..], Uai).unwrap_err();
    assert!(error.to_string().contains("400 times its size"), "{error}");
}

#[test]
fn the_older_xmlbif_orders_its_tables_as_bif_does() {
    let text = XML
        .replace(r#" VERSION="0.3""#, "")
        .replace("OUTCOME", "VALUE")
        .replace("DEFINITION", "PROBABILITY");
    let text = text.replace("1 0 0.5 0.5 0.25 0.75<", "1 0.5 0.25 0.25 0.125 0.25<");
    let text = text.replace(">0.25 0.75 0.125 0.875 0.25 0.75", ">0 0.5 0.75 0.75 0.875 0.75");
    assert_eq!(read(text.as_bytes(), XmlBif).unwrap().graph(), garden().unwrap().graph());
}

#[test]
fn the_older_xmlbif_may_give_rows_and_a_default() {
    let entry = |rain, hose, row| {
        format!("<ENTRY><VALUE>{rain}</VALUE><VALUE>{hose}</VALUE><TABLE>{row}</TABLE></ENTRY>")
    };
    let rows = entry("yes", "&lt;5", "0.125 0.875")
        + "<DEFAULT><TABLE>0.25 0.75</TABLE></DEFAULT>"
        + &entry("no", "off", "1 0")
        + &entry("no", "&lt;5", "0.5 0.5");
    let head = &XML[..XML.rfind("<TABLE>").unwrap()];
    let text = format!("{head}{rows}</DEFINITION></NETWORK></BIF>")
        .replace(r#" VERSION="0.3""#, "")
        .replace("OUTCOME", "VALUE")
        .replace("DEFINITION", "PROBABILITY");
    assert_eq!(read(text.as_bytes(), XmlBif).unwrap().graph(), garden().unwrap().graph());
    let without = text.replace("DEFAULT", "PROPERTY");
    assert_refused(read(without.as_bytes(), XmlBif), "rain = no, hose = 5-12/h are missing");
}

#[test]
fn deeply_nested_xml_is_read_without_recursion() {
    let nest = "<a>".repeat(100_000) + &"</a>".repeat(100_000);
    let text = XML.replace("</NETWORK>", &format!("{nest}</NETWORK>"));
    assert_eq!(read(text.as_bytes(), XmlBif).unwrap().graph(), garden().unwrap().graph());
}

#[test]
fn stray_quotation_marks_in_free_text_hide_nothing() {
    let text = BIF_ROWS
        .replace("variable hose", "The hose is 1\" wide,\nvariable hose")
        .replace("variable wet", "and 2\" of rain fell.\nvariable wet")
        .replace("property author", "note 3\"\nproperty author");
    assert_eq!(read(text.as_bytes(), Bif).unwrap().graph(), garden().unwrap().graph());
}

#[test]
fn uai_lines_that_start_with_c_are_comments() {
    let text =
        format!("c\nc a garden, 3 variables\n{}\nc the end", UAI.replace("12\n", "cf. wet\n12\n"));
    assert_eq!(read(text.as_bytes(), Uai).unwrap(), read(UAI.as_bytes(), Uai).unwrap());
    assert_eq!(
        read_evidence("c seen\n1 0 1".as_bytes()).unwrap(),
        Evidence::new([(0, 1)]).unwrap()
    );
}

#[test]
fn a_file_s_error_keeps_its_cause_as_the_library_s() {
    let Error::Other(cause) = Error::from(Format::of("notes.txt").unwrap_err()) else { panic!() };
    assert!(matches!(cause.downcast_ref(), Some(FileError::Extension)));
}

#[test]
fn what_is_written_is_read_again_exactly() {
    let odd = ["a b", "", "say \"no\"\\", "//", "x;y", "table", "ünï"];
    let network = chest_clinic().with("odd | name", &odd, &[], &[1.0 / 7.0; 7]).unwrap();
    let network = network.with("variable", &["only"], &["odd | name"], &[1.0; 7]).unwrap();
    assert_eq!(read(network.to_bif().as_bytes(), Bif).unwrap().graph(), network.graph());
    for text in [network.to_uai(), network.graph().to_uai()] {
        assert_eq!(
            read(text.as_bytes(), Uai).unwrap().graph().factors(),
            network.graph().factors()
        );
    }
}

#[test]
fn a_bayes_file_whose_rows_are_no_distributions_keeps_its_weights() {
    let network = read("BAYES 1 2 1 1 0 2 0.5 0.495".as_bytes(), Uai).unwrap();
    let posterior =
        JunctionTree::new(network.graph(), &Context::new()).unwrap().posterior(&Evidence::none());
    assert_abs_diff_eq!(posterior.unwrap().log_evidence, 0.995f64.ln(), epsilon = 1e-15);
}

#[test]
fn a_hugin_class_may_have_numbered_states_and_potentials_without_data() {
    let text = r#"class c { inputs = (); node n { states = ("" ""); state_values = (0 5 10); } potential (n) {} }"#;
    let network = read(text.as_bytes(), Hugin).unwrap();
    assert_eq!(network.graph().variables()[0].states(), ["0..5", "5..10"]);
    assert_eq!(network.graph().factors()[0].values(), [0.5, 0.5]);
}

#[rstest]
#[case(0, "(no, off)", "(no, of)", "line 7: `hose` has no state `of`")]
#[case(0, "(no, off)", "(no)", "line 7: this row names 1 states")]
#[case(
    0,
    "(no, off)",
    "(yes, <5)",
    "line 7: the probabilities of `wet` given rain = yes, hose = <5 are given twice"
)]
#[case(
    0,
    "default 0.25, 0.75;",
    "",
    "line 5: the probabilities of `wet` given rain = no, hose = 5-12/h are missing"
)]
#[case(0, "1.0, 0.0", "1.0, 0.5", "line 7: the probabilities of `wet` sum to 1.5")]
#[case(0, "1.0, 0.0", "1.5, -0.5", "line 7: the table over `wet` has -0.5")]
#[case(0, "1.0, 0.0", "NaN, 0.0", "line 7: the table over `wet` has NaN")]
#[case(0, "1.0, 0.0;", "1.0, 0.0", "line 8: expected a number or `;`, but found `default`")]
#[case(0, "[ 3 ]", "[ 4 ]", "line 3: `hose` announces 4 states, but lists 3")]
#[case(0, "( rain ) { table", "( rain | wet ) { default", "is its own ancestor")]
#[case(0, "( hose )", "( rain )", "line 12: `rain` already has a table, on line 11")]
#[case(0, "probability ( hose )", "probabilty ( hose )", "line 3: `hose` has no table")]
#[case(0, "variable wet", "variable rain", "line 4: there are two variables called `rain`")]
#[case(0, "{ no, yes }", "{ 1\", 2\" }", "line 2: a quotation mark follows `1`")]
#[case(1, "*/", "", "line 3: this comment is never closed")]
#[case(2, "<GIVEN>hose", "<GIVEN>house", "line 10: there is no variable `house`")]
#[case(2, "0.125", "0,125", "line 11: `0,125` in this table is no number")]
#[case(2, "</FOR><GIVEN>", "<GIVEN>", "line 11: this is not well-formed XML")]
#[case(2, "<!ELEMENT", "<!ENTITY a 'b'><!ELEMENT", "line 3: XML entities are not read")]
#[case(2, "nature", "decision", "line 5: only chance variables")]
#[case(3, "discrete node", "continuous node", "line 3: only discrete chance nodes")]
#[case(
    3,
    "(1 0) ",
    "",
    "line 8: the table over `rain`, `hose`, `wet` has 10 numbers, but needs 12"
)]
#[case(3, "data = (3 1)", "model_data = (Poisson(1))", "line 5: expressions cannot be read")]
#[case(4, "1 0\n1 1", "1 3\n1 1", "line 6: there is no variable 3")]
#[case(4, "12\n", "11\n", "line 8: the table over `0`, `1`, `2` announces 11 numbers")]
#[case(4, "2 3 2", "2 3 99999999999", "line 3: there are far more states")]
fn a_fault_is_given_with_its_line_and_cause(
    #[case] file: usize,
    #[case] from: &str,
    #[case] to: &str,
    #[case] message: &str,
) {
    let (format, text) = ALL[file];
    assert_refused(read(text.replacen(from, to, 1).as_bytes(), format), message);
}

#[test]
fn a_short_file_cannot_ask_for_a_vast_table() {
    let names = Vec::from_iter((0..70).map(|number| format!("v{number}")));
    let variables: String = names
        .iter()
        .map(|name| format!("variable {name} {{ type discrete[2] {{ a b }}; }}"))
        .collect();
    let text = format!("{variables} probability ({}) {{ default 0.5 0.5; }}", names.join(" "));
    assert_refused(read(text.as_bytes(), Bif), "far larger than the 2 numbers given");
}

#[test]
fn a_table_may_name_very_many_states_in_any_order() {
    let states = Vec::from_iter((0..100_000).map(|state| format!("s{state}")));
    let row = |state: &String| format!("({state}) {};", if state == "s7" { "0 1" } else { "1 0" });
    let text = format!(
        "variable a {{ type discrete [100000] {{ {} }}; }} probability (a) {{ table {}; }}
         variable b {{ type discrete [2] {{ no yes }}; }} probability (b | a) {{ {} }}",
        states.join(" "),
        "1e-5 ".repeat(states.len()),
        String::from_iter(states.iter().rev().map(row))
    );
    let network = read(text.as_bytes(), Bif).unwrap();
    assert_eq!(network.graph().factors()[1].values()[12..16], [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn evidence_files_are_read_in_both_forms() {
    for text in ["2 0 1 5 0", "1\n2 0 1 5 0\n"] {
        assert_eq!(
            read_evidence(text.as_bytes()).unwrap(),
            Evidence::new([(0, 1), (5, 0)]).unwrap()
        );
    }
    assert_eq!(read_evidence("0".as_bytes()).unwrap(), Evidence::none());
    assert_refused(read_evidence("2 0 1".as_bytes()), "that many pairs");
}

#[test]
fn mangled_files_are_refused_on_one_of_their_lines_or_give_sound_networks() {
    let (mut random, mut accepted) = (Context::new().random(), 0);
    let count = std::env::var("LEARNABLE_FUZZ").map_or(30_000, |count| count.parse().unwrap());
    for (format, text) in ALL.into_iter().cycle().take(count) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..random.random_range(1..=3) {
            let [at, from] = [bytes.len(), text.len()].map(|end| random.random_range(0..=end));
            let end = bytes.len().min(at + random.random_range(0..6));
            let patch = match random.random_range(0..8) {
                0 => vec![random.random()],
                1 => b"18446744073709551615".to_vec(),
                2 | 3 => Vec::new(),
                _ => text.bytes().skip(from).take(random.random_range(1..40)).collect(),
            };
            bytes.splice(at..if random.random_ratio(1, 20) { bytes.len() } else { end }, patch);
        }
        match read(&bytes[..], format) {
            Err(FileError::Text { line, .. }) => {
                assert!((1..=bytes.split(|byte| b"\r\n".contains(byte)).count()).contains(&line));
            }
            Err(other) => panic!("{other}"),
            Ok(Network::Bayesian(network)) => {
                let tree = JunctionTree::new(network.graph(), &Context::new()).unwrap();
                assert_abs_diff_eq!(
                    tree.posterior(&Evidence::none()).unwrap().log_evidence,
                    0.0,
                    epsilon = 1e-9
                );
                accepted += 1;
            }
            Ok(_) => {}
        }
    }
    assert!(accepted > 100);
}

#[test]
fn no_error_quotes_a_huge_name_whole() {
    let name = "n".repeat(100_000);
    let variable = format!("variable {name} {{ type discrete [2] {{ {name}, b }}; }}");
    let child = "variable c { type discrete [1] { a }; }";
    for (format, text) in [
        (Bif, variable.clone()),
        (Bif, variable.repeat(2)),
        (Bif, variable.replace("[2]", "[3]")),
        (Bif, variable.replace(", b", &format!(", {name}"))),
        (Bif, format!("{variable} probability ({name}) {{ }}")),
        (Bif, format!("{variable} probability ({name}x) {{ table 1; }}")),
        (Bif, format!("{variable} {child} probability (c | {name}) {{ (b) 1; }}")),
        (Bif, format!("{variable} {child} probability (c | {name}) {{ ({name}x) 1; }}")),
        (XmlBif, format!("<{name}></a>")),
        (XmlBif, format!("<{name}/>")),
        (Hugin, name.clone()),
        (Uai, name.clone()),
    ] {
        let message = read(text.as_bytes(), format).unwrap_err().to_string();
        assert!(message.len() < 300, "{message:.400}");
    }
}
