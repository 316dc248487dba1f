//! Plots of lines and points.

mod axis;
mod draw;

pub use axis::round_ticks;

use crate::text::shown;
use crate::{Figures, figure};

/// No more characters fit across a plot.
const LONGEST_TEXT: usize = 80;

/// Series on a pair of axes.
///
/// Each series pairs its `x` and `y` in order. Points that are not finite, or not positive on a
/// logarithmic axis, are left out. A series with an empty name stays out of the legend.
/// Long texts are cut.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plot {
    title: String,
    x_label: String,
    y_label: String,
    log_x: bool,
    log_y: bool,
    series: Vec<Series>,
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    mark: Mark,
    /// Its place among the shades, if it is one band of a quantity.
    shade: Option<usize>,
    points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Line,
    Dashed,
    Points,
}

impl Plot {
    /// An empty plot with linear axes.
    pub fn new(
        title: impl Into<String>,
        x_label: impl Into<String>,
        y_label: impl Into<String>,
    ) -> Self {
        let [title, x_label, y_label] =
            [title.into(), x_label.into(), y_label.into()].map(|text| shown(&text, LONGEST_TEXT));
        Self { title, x_label, y_label, log_x: false, log_y: false, series: Vec::new() }
    }

    /// Makes the horizontal axis logarithmic.
    pub fn log_x(self) -> Self {
        Self { log_x: true, ..self }
    }

    /// Makes the vertical axis logarithmic.
    pub fn log_y(self) -> Self {
        Self { log_y: true, ..self }
    }

    /// Adds a solid line, for what was measured. If it has few points, they are marked.
    pub fn line(self, name: impl Into<String>, x: impl Figures, y: impl Figures) -> Self {
        self.with(Mark::Line, name.into(), x.values(), y.values())
    }

    /// Adds a dashed line, for a bound or a published figure.
    pub fn dashed(self, name: impl Into<String>, x: impl Figures, y: impl Figures) -> Self {
        self.with(Mark::Dashed, name.into(), x.values(), y.values())
    }

    /// Adds unconnected points.
    pub fn points(self, name: impl Into<String>, x: impl Figures, y: impl Figures) -> Self {
        self.with(Mark::Points, name.into(), x.values(), y.values())
    }

    /// Adds a series of points for each of the `names`. `groups` gives each point's place among those.
    pub fn grouped(
        mut self,
        x: impl Figures,
        y: impl Figures,
        groups: &[usize],
        names: &[impl AsRef<str>],
    ) -> Self {
        let mut members = vec![(Vec::new(), Vec::new()); names.len()];
        for (point, &group) in x.values().into_iter().zip(y.values()).zip(groups) {
            members.get_mut(group).into_iter().for_each(|members| members.extend([point]));
        }
        for (name, (x, y)) in names.iter().zip(members) {
            self = self.points(name.as_ref(), x, y);
        }
        self
    }

    /// Adds points that go from dark to light as `quantity` rises, in bands of equal width.
    pub fn shaded(mut self, x: impl Figures, y: impl Figures, quantity: impl Figures) -> Self {
        let (values, bands) = (quantity.values(), draw::SHADES.len());
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let width = (values.iter().copied().fold(low, f64::max) - low) / bands as f64;
        let band = |value: &f64| (((value - low) / width) as usize).min(bands - 1);
        let name = |band: usize| format!("from {}", figure(low + width * band as f64));
        let (groups, names) = (Vec::from_iter(values.iter().map(band)), (0..bands).map(name));
        let first = self.series.len();
        self = self.grouped(x, y, &groups, &Vec::from_iter(names));
        self.series[first..].iter_mut().zip(0..).for_each(|(it, shade)| it.shade = Some(shade));
        self
    }

    fn with(mut self, mark: Mark, name: String, x: Vec<f64>, y: Vec<f64>) -> Self {
        self.series.push(Series {
            name: shown(&name, LONGEST_TEXT),
            mark,
            shade: None,
            points: x.into_iter().zip(y).collect(),
        });
        self
    }

    /// The plot's title.
    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// The plot as an SVG document, with its title and legend.
    pub fn svg(&self) -> String {
        draw::svg(self)
    }
}
