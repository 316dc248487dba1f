//! XMLBIF, versions 0.2 and 0.3.

use learnable_core::quoted;
use roxmltree::{Document, Node, ParsingOptions};

use super::draft::{Draft, Entry, Table};
use super::{Result, fault};

pub(super) fn parse(text: &str) -> Result<Draft> {
    // A long entity that is used often would unfold to the square of the file's size.
    if let Some(at) = text.find("<!ENTITY") {
        let line = 1 + text[..at].matches('\n').count();
        return Err(fault(line, "XML entities are not read; write their text in their places"));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    // Some tools put blank lines before the declaration, which XML forbids.
    let (blank, text) = text.split_at(text.len() - text.trim_start().len());
    let first_line = 1 + blank.matches('\n').count();
    let breaks = Vec::from_iter(text.match_indices('\n').map(|found| found.0));
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let is_cut = matches!(
            error,
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream
        );
        let line = if is_cut { breaks.len() } else { error.pos().row as usize - 1 };
        fault(
            first_line + line,
            format_args!("this is not well-formed XML: {:.200}", error.to_string()),
        )
    })?;
    let line =
        |node: Node<'_, '_>| first_line + breaks.partition_point(|&at| at < node.range().start);
    let only = |parent, name: &'static str| match children(parent, name).collect::<Vec<_>>()[..] {
        [child] => Ok(child),
        _ => Err(fault(
            line(parent),
            format_args!("<{:.40}> needs one <{name}>", parent.tag_name().name()),
        )),
    };
    let numbers = |table: Node<'_, '_>| {
        let number = |word: &str| {
            word.parse().map_err(|_| {
                fault(line(table), format_args!("{} in this table is no number", quoted(word)))
            })
        };
        content(table).split_whitespace().map(number).collect::<Result<Vec<f64>>>()
    };

    let (network, mut draft) = (only(document.root_element(), "NETWORK")?, Draft::default());
    for variable in children(network, "VARIABLE") {
        let kind = variable.attribute("TYPE").map(String::from);
        let kind = kind.or_else(|| children(variable, "TYPE").next().map(content));
        let kind = kind.unwrap_or_default().to_lowercase();
        if kind == "decision" || kind == "utility" {
            return Err(fault(
                line(variable),
                format_args!("only chance variables can be read, not `{kind}` ones"),
            ));
        }
        let states = children(variable, "OUTCOME").chain(children(variable, "VALUE")).map(content);
        draft.declare(
            line(variable),
            &content(only(variable, "NAME")?),
            &Vec::from_iter(states),
        )?;
    }
    for definition in children(network, "DEFINITION").chain(children(network, "PROBABILITY")) {
        let is_old = document.root_element().attribute("VERSION") != Some("0.3")
            && definition.tag_name().name().eq_ignore_ascii_case("PROBABILITY");
        let mut entries = Vec::new();
        for table in children(definition, "TABLE") {
            let whole = if is_old { Entry::Columns } else { Entry::Rows };
            entries.push((line(table), whole(numbers(table)?)));
        }
        for row in children(definition, "ENTRY") {
            let states = children(row, "VALUE").map(content).collect();
            entries.push((line(row), Entry::Row(states, numbers(only(row, "TABLE")?)?)));
        }
        for row in children(definition, "DEFAULT") {
            entries.push((line(row), Entry::Default(numbers(only(row, "TABLE")?)?)));
        }
        draft.tables.push(Table {
            line: line(definition),
            child: content(only(definition, "FOR")?),
            parents: children(definition, "GIVEN").map(content).collect(),
            entries,
        });
    }
    Ok(draft)
}

fn children<'a, 'b>(
    parent: Node<'a, 'b>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'b>> {
    parent.children().filter(move |child| child.tag_name().name().eq_ignore_ascii_case(name))
}

/// An element's text, which comments may interrupt.
fn content(element: Node<'_, '_>) -> String {
    let parts = element.children().filter(Node::is_text).filter_map(|part| part.text());
    Vec::from_iter(parts).join(" ").trim().into()
}
