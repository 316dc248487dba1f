//! Pictures that have no axes, as SVG documents. All names stay text, and long ones are cut.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::text::{LONGEST_LINE, LONGEST_NAME, shown};

const LINE: i32 = 24;
/// A generous mean width of a character.
const LETTER: i32 = 8;
const MARGIN: i32 = 12;
const BLUE: RGBColor = RGBColor(0x56, 0xb4, 0xe9);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A matrix of counts, each shaded by its share of its row.
pub fn matrix(
    title: &str,
    rows: &[String],
    columns: &[String],
    count: impl Fn(usize, usize) -> usize,
) -> String {
    let (left, cell) = (widest(rows) + 2 * MARGIN, widest(columns).max(5 * LETTER) + LETTER);
    let size = (left + cell * columns.len() as i32, LINE * (rows.len() as i32 + 2));
    document(title, size, |area| {
        let x = |column: usize| left + cell * column as i32;
        for (column, name) in columns.iter().enumerate() {
            write(area, name, (x(column) + cell / 2, 3 * LINE / 2), HPos::Center)?;
        }
        for (row, name) in rows.iter().enumerate() {
            let (y, total) = (
                LINE * (row as i32 + 2),
                (0..columns.len()).map(|at| count(row, at)).sum::<usize>(),
            );
            write(area, name, (left - MARGIN, y + LINE / 2), HPos::Right)?;
            for column in (0..columns.len()).filter(|&column| count(row, column) > 0) {
                let shade = BLUE.mix(0.15 + 0.85 * count(row, column) as f64 / total as f64);
                area.draw(&Rectangle::new(
                    [(x(column), y), (x(column + 1) - 2, y + LINE - 2)],
                    shade.filled(),
                ))?;
                write(
                    area,
                    &count(row, column).to_string(),
                    (x(column) + cell / 2, y + LINE / 2),
                    HPos::Center,
                )?;
            }
        }
        Ok(())
    })
}

/// A bar for each named value, none of which is negative.
pub fn bars(title: &str, bars: &[(String, f64)]) -> String {
    const LENGTH: i32 = 300;
    let left = widest(bars.iter().map(|(name, _)| name)) + 2 * MARGIN;
    let most = bars.iter().map(|bar| bar.1).filter(|value| value.is_finite()).fold(0.0, f64::max);
    document(title, (left + LENGTH + 10 * LETTER, LINE * (bars.len() as i32 + 1)), |area| {
        (1..).zip(bars).try_for_each(|(line, (name, value))| {
            let (y, end) = (
                LINE * line + LINE / 2,
                left + ((value / most).min(1.0) * f64::from(LENGTH)) as i32,
            );
            write(area, name, (left - MARGIN, y), HPos::Right)?;
            area.draw(&Rectangle::new([(left, y - 8), (end, y + 8)], BLUE.filled()))?;
            write(area, &crate::figure(*value), (end + LETTER, y), HPos::Left)
        })
    })
}

/// A tree that grows to the right, from the depth and the words of each node in preorder.
pub fn tree(title: &str, nodes: &[(usize, String)]) -> String {
    const INDENT: i32 = 28;
    let nodes =
        Vec::from_iter(nodes.iter().map(|(depth, words)| (*depth, shown(words, LONGEST_LINE))));
    let x = |depth: usize| MARGIN + INDENT * depth as i32;
    let y = |place: usize| LINE * (place as i32 + 1) + LINE / 2;
    let end = |(depth, words): &(usize, String)| x(*depth) + LETTER * words.chars().count() as i32;
    document(
        title,
        (nodes.iter().map(end).max().unwrap_or(0), LINE * (nodes.len() as i32 + 1)),
        |area| {
            for (place, (depth, words)) in nodes.iter().enumerate() {
                if let Some(parent) = nodes[..place].iter().rposition(|node| node.0 < *depth) {
                    let stem = x(nodes[parent].0) + LETTER;
                    let elbow =
                        [(stem, y(parent) + 10), (stem, y(place)), (x(*depth) - 4, y(place))];
                    area.draw(&PathElement::new(elbow, BLUE.stroke_width(2)))?;
                }
                area.draw_text(words, &font(HPos::Left), (x(*depth), y(place)))?;
            }
            Ok(())
        },
    )
}

fn document(
    title: &str,
    (width, height): (i32, i32),
    draw: impl FnOnce(&Area<'_>) -> Drawn,
) -> String {
    let (mut svg, title) = (String::new(), shown(title, LONGEST_LINE));
    let width = width.max(MARGIN + LETTER * title.chars().count() as i32) + MARGIN;
    let area = SVGBackend::with_string(&mut svg, (width as u32, (height + MARGIN) as u32))
        .into_drawing_area();
    let bold = TextStyle::from(("sans-serif", 17, FontStyle::Bold))
        .pos(Pos::new(HPos::Left, VPos::Center));
    area.fill(&WHITE)
        .and_then(|()| area.draw_text(&title, &bold, (MARGIN, LINE / 2 + 2)))
        .and_then(|()| draw(&area))
        .expect("drawing into a string cannot fail");
    drop(area);
    svg
}

fn write(area: &Area<'_>, name: &str, place: (i32, i32), side: HPos) -> Drawn {
    area.draw_text(&shown(name, LONGEST_NAME), &font(side), place)
}

fn font(side: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center))
}

fn widest<'a>(names: impl IntoIterator<Item = &'a String>) -> i32 {
    let letters = names.into_iter().map(|name| name.chars().count().min(LONGEST_NAME + 1)).max();
    LETTER * letters.unwrap_or(0) as i32
}
