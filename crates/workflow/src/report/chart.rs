//! A chart whose marks are SVG that stretches, and whose labels are HTML that does not. So it can be
//! read at any width, and takes the page's colours.

use askama::Template;
use learnable_data::spell_time;
use learnable_report::round_ticks;

/// The side of the SVG's square.
const SIDE: f64 = 1000.0;
/// The classes of the page's colours.
pub(super) const PENS: [&str; 6] = ["c0", "c1", "c2", "c3", "c4", "c5"];

pub(super) type Point = (f64, f64);

#[derive(Template)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    title: String,
    caption: String,
    x: Axis,
    y: Axis,
    marks: Vec<Mark>,
    keys: Vec<(&'static str, String)>,
}

struct Mark {
    class: String,
    path: String,
}

#[derive(Clone)]
pub(super) struct Axis {
    name: String,
    low: f64,
    high: f64,
    /// Each one's place in percent, and its label.
    ticks: Vec<(f64, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Plain,
    Percent,
    /// Seconds since 1970.
    Time,
}

impl Axis {
    /// One that covers `values`.
    pub(super) fn new(
        name: impl Into<String>,
        unit: Unit,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let values = Vec::from_iter(values.into_iter().filter(|value| value.abs() < 1e300));
        let end = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
        let (mut low, mut high) = (end(f64::min), end(f64::max));
        if high - low <= (1e-9 * high.abs()).max(1e-290) {
            let room = if high.abs() < 1e-280 { 1.0 } else { 0.1 * high.abs() };
            (low, high) = (low - room, high + room);
        }
        let are_whole = unit == Unit::Plain && values.iter().all(|value| value.fract() == 0.0);
        let least_step = ((high - low) / 5.5).max(if are_whole { 1.0 } else { 0.0 });
        let mut ticks = labelled(&round_ticks(low, high, least_step), unit);
        if unit == Unit::Time {
            let length = match (high - low) / 86_400.0 {
                ..3.0 => 5..16,
                3.0..366.0 => 0..10,
                _ => 0..7,
            };
            let spell = |time: f64| {
                spell_time(time).get(length.clone()).map_or_else(|| spell_time(time), Into::into)
            };
            ticks = [0.1, 0.5, 0.9]
                .map(|part| low + part * (high - low))
                .map(|it| (it, spell(it)))
                .into();
        }
        let mut axis = Self { name: name.into(), low, high, ticks: Vec::new() };
        axis.ticks = ticks.into_iter().map(|(at, text)| (100.0 * axis.share(at), text)).collect();
        axis
    }

    /// From 0 to 100%.
    pub(super) fn of_shares(name: impl Into<String>) -> Self {
        Self::new(name, Unit::Percent, [0.0, 1.0])
    }

    pub(super) fn ends(&self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Where `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

/// Short labels that still differ, such as `250k` and `300k`.
fn labelled(ticks: &[f64], unit: Unit) -> Vec<(f64, String)> {
    let largest = ticks.iter().fold(0.0, |largest, tick| tick.abs().max(largest));
    let (factor, suffix) = match largest {
        _ if unit == Unit::Percent => (100.0, "%"),
        1e4..1e6 => (1e-3, "k"),
        1e6..1e9 => (1e-6, "M"),
        1e9..1e12 => (1e-9, "G"),
        _ => (1.0, ""),
    };
    let label = |tick: f64| match format!("{:.9e}", tick * factor).parse().unwrap_or(tick) {
        0.0 if unit == Unit::Plain => "0".into(),
        it if it == 0.0 || (1e-4..1e6).contains(&it.abs()) => format!("{it}{suffix}"),
        it => format!("{it:e}{suffix}"),
    };
    ticks.iter().map(|&tick| (tick, label(tick).replace('-', "−"))).collect()
}

impl Chart {
    pub(super) fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (caption, marks, keys) = Default::default();
        Self { title: title.into(), caption, x, y, marks, keys }
    }

    pub(super) fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// Says what the colour `pen` stands for.
    pub(super) fn key(mut self, pen: usize, name: String) -> Self {
        self.keys.push((PENS[pen], name));
        self
    }

    /// A line. Points that lie too close to be seen apart are left out, so a million make a short path.
    pub(super) fn line(self, pen: usize, points: impl IntoIterator<Item = Point>) -> Self {
        const NEAR: f64 = 4.0;
        let mut places = self.places(points);
        let last = places.pop();
        places.dedup_by(|next, kept| (next.0 - kept.0).abs().max((next.1 - kept.1).abs()) < NEAR);
        let steps = Vec::from_iter(places.into_iter().chain(last).map(|(x, y)| format!("{x} {y}")));
        self.marked(PENS[pen].into(), format!("M{}", steps.join("L")))
    }

    /// A dashed line to compare with.
    pub(super) fn guide(self, from: Point, to: Point) -> Self {
        let path = self.strokes([(from, to)]);
        self.marked("guide".into(), path)
    }

    pub(super) fn dots(self, pen: usize, points: &[Point]) -> Self {
        let path = self.strokes(points.iter().map(|&point| (point, point)));
        self.marked(format!("dots {}", PENS[pen]), path)
    }

    /// Many faint dots. Only those of different paths darken each other.
    pub(super) fn cloud(self, points: &[Point]) -> Self {
        points.chunks(points.len().div_ceil(30).max(1)).fold(self, |chart, some| {
            let path =
                chart.places(some.iter().copied()).into_iter().map(|(x, y)| format!("M{x} {y}h.1"));
            chart.marked("cloud c0".into(), path.collect())
        })
    }

    pub(super) fn whiskers(self, ends: impl IntoIterator<Item = (Point, Point)>) -> Self {
        let path = self.strokes(ends);
        self.marked("whiskers c0".into(), path)
    }

    /// Filled boxes, each from two opposite corners.
    pub(super) fn columns(self, corners: impl IntoIterator<Item = (Point, Point)>) -> Self {
        let path = self.between(corners, |(a, b), (c, d)| format!("M{a} {b}H{c}V{d}H{a}Z"));
        self.marked("columns c0".into(), path)
    }

    fn strokes(&self, ends: impl IntoIterator<Item = (Point, Point)>) -> String {
        // A stroke without any length would not be drawn.
        self.between(ends, |(a, b), (c, d)| format!("M{a} {b}L{c} {d}h.1"))
    }

    fn between(
        &self,
        ends: impl IntoIterator<Item = (Point, Point)>,
        shape: fn(Point, Point) -> String,
    ) -> String {
        let drawn = |(from, to)| Some(shape(self.place(from)?, self.place(to)?));
        ends.into_iter().filter_map(drawn).collect()
    }

    fn place(&self, (x, y): Point) -> Option<Point> {
        let (x, y) = (SIDE * self.x.share(x), SIDE * (1.0 - self.y.share(y)));
        (!x.is_nan() && !y.is_nan()).then(|| (x.round(), y.round()))
    }

    fn places(&self, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        points.into_iter().filter_map(|point| self.place(point)).collect()
    }

    fn marked(mut self, class: String, path: String) -> Self {
        self.marks.push(Mark { class, path });
        self
    }

    fn grid(&self) -> String {
        let across = self
            .y
            .ticks
            .iter()
            .map(|(at, _)| format!("M0 {:.0}H{SIDE}", SIDE * (1.0 - at / 100.0)));
        let upright =
            self.x.ticks.iter().map(|(at, _)| format!("M{:.0} 0V{SIDE}", SIDE * at / 100.0));
        across.chain(upright).collect()
    }
}
