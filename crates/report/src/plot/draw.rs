//! Turns a plot into SVG.

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, can_show};
use super::{Mark, Plot, Series};

/// Plotters draws on whole pixels, so it draws this many to each one shown, for smooth curves.
const FINE: i32 = 4;
const WIDTH: i32 = 520;
const CHART_HEIGHT: i32 = 280;
const LINE_HEIGHT: i32 = 20;
const MOST_MARKED_POINTS: usize = 25;

const INK: RGBColor = RGBColor(0x24, 0x29, 0x2f);
const GRID: RGBColor = RGBColor(0xe6, 0xe8, 0xeb);
/// Okabe and Ito's colours, which colour-blind readers can tell apart, and three more.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x33, 0x33, 0x33),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x99, 0x99, 0x99),
];
/// From the viridis scale, which keeps its order in grey and for colour-blind readers.
pub(super) const SHADES: [RGBColor; 5] = [
    RGBColor(0x44, 0x01, 0x54),
    RGBColor(0x3b, 0x52, 0x8b),
    RGBColor(0x21, 0x91, 0x8c),
    RGBColor(0x5e, 0xc9, 0x62),
    RGBColor(0xdd, 0xc3, 0x18),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

pub(super) fn svg(plot: &Plot) -> String {
    let legend = legend_places(plot);
    let heading = legend.last().map_or(LINE_HEIGHT, |&(_, (_, y))| y) + LINE_HEIGHT / 2;
    let height = heading + CHART_HEIGHT;
    let mut fine = String::new();
    let size = ((WIDTH * FINE) as u32, (height * FINE) as u32);
    let area = SVGBackend::with_string(&mut fine, size).into_drawing_area();
    draw_heading(&area, plot, &legend)
        .and_then(|()| draw_chart(&area.split_vertically(heading * FINE).1, plot))
        .expect("drawing into a string cannot fail");
    drop(area);
    let drawn_size = format!(r#"width="{}" height="{}""#, size.0, size.1);
    fine.replacen(&drawn_size, &format!(r#"width="{WIDTH}" height="{height}""#), 1)
}

/// Where each named series' key starts. Keys flow in rows beneath the title, clear of the data.
fn legend_places(plot: &Plot) -> Vec<(usize, (i32, i32))> {
    let (mut x, mut y) = (8, 2 * LINE_HEIGHT - 4);
    let named = plot.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
    let place = |(index, series): (usize, &Series)| {
        let width = 42 + series.name.chars().count() as i32 * 13 / 2;
        if x > 8 && x + width > WIDTH {
            (x, y) = (8, y + LINE_HEIGHT);
        }
        x += width;
        (index, (x - width, y))
    };
    named.map(place).collect()
}

fn draw_heading(area: &Area<'_>, plot: &Plot, legend: &[(usize, (i32, i32))]) -> Drawn {
    let at = |x: i32, y: i32| (x * FINE, y * FINE);
    let left = Pos::new(HPos::Left, VPos::Center);
    area.fill(&WHITE)?;
    area.draw_text(&plot.title, &font(17, FontStyle::Bold).pos(left), at(8, 14))?;
    for &(index, (x, y)) in legend {
        let Series { name, mark, .. } = &plot.series[index];
        let stroke =
            |from, to| PathElement::new([at(x + from, y), at(x + to, y)], pen(plot, index));
        match mark {
            Mark::Line => area.draw(&stroke(0, 20))?,
            Mark::Dashed => area.draw(&stroke(0, 8)).and(area.draw(&stroke(12, 20)))?,
            Mark::Points => {
                area.draw(&Circle::new(at(x + 14, y), 3 * FINE, pen(plot, index).filled()))?
            }
        }
        area.draw_text(name, &font(15, FontStyle::Normal).pos(left), at(x + 26, y))?;
    }
    Ok(())
}

fn draw_chart(area: &Area<'_>, plot: &Plot) -> Drawn {
    let shown = |series: &Series| -> Vec<(f64, f64)> {
        let has_place = |&(x, y): &(f64, f64)| can_show(x, plot.log_x) && can_show(y, plot.log_y);
        series.points.iter().copied().filter(has_place).collect()
    };
    let (x, y): (Vec<_>, Vec<_>) = plot.series.iter().flat_map(shown).unzip();
    let mut chart = ChartBuilder::on(area)
        .margin(6 * FINE)
        .margin_right(18 * FINE)
        .x_label_area_size(40 * FINE)
        .y_label_area_size(64 * FINE)
        .build_cartesian_2d(Axis::covering(&x, plot.log_x), Axis::covering(&y, plot.log_y))?;
    chart
        .configure_mesh()
        .bold_line_style(GRID.stroke_width(FINE as u32))
        .axis_style(INK.mix(0.5).stroke_width(FINE as u32))
        .set_all_tick_mark_size(3 * FINE)
        .label_style(font(14, FontStyle::Normal))
        .axis_desc_style(font(15, FontStyle::Normal))
        .x_desc(&plot.x_label)
        .y_desc(&plot.y_label)
        .draw()?;

    for (index, series) in plot.series.iter().enumerate() {
        let (points, pen) = (shown(series), pen(plot, index));
        let line = points.iter().copied();
        match series.mark {
            Mark::Line => drop(chart.draw_series(LineSeries::new(line, pen))?),
            Mark::Dashed => {
                chart.draw_series(DashedLineSeries::new(line, 7 * FINE, 4 * FINE, pen))?;
            }
            Mark::Points => {}
        }
        let (radius, opacity) = match (series.mark, points.len()) {
            (Mark::Points, 0..=200) => (3 * FINE, 0.75),
            (Mark::Points, _) => (3 * FINE / 2, 0.6),
            (Mark::Line, 0..=MOST_MARKED_POINTS) | (Mark::Dashed, 1) => (3 * FINE, 1.0),
            _ => continue,
        };
        let fill = pen.color.mix(opacity).filled();
        chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, fill)))?;
    }
    Ok(area.present()?)
}

fn pen(plot: &Plot, series: usize) -> ShapeStyle {
    let shade = plot.series[series].shade.map(|shade| SHADES[shade]);
    shade.unwrap_or(COLOURS[series % COLOURS.len()]).stroke_width(7 * FINE as u32 / 4)
}

fn font(size: i32, style: FontStyle) -> TextStyle<'static> {
    FontDesc::new(FontFamily::SansSerif, f64::from(size * FINE), style).color(&INK)
}
