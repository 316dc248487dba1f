//! Collects nodes and constants, and names them.

use std::cell::RefCell;
use std::mem;

use ndarray::ArrayView2;

use crate::proto::{self, Attribute, Data, Element, Node, Port};
use crate::tensor::Tensor;

/// A graph that is being written. Its [`Tensor`]s share it, so that formulas read as they do on paper.
pub(crate) struct Graph {
    /// The start of every name that we make up, and of no input's or output's.
    prefix: String,
    /// Of each tensor.
    names: RefCell<Vec<String>>,
    message: RefCell<proto::Graph>,
}

impl Graph {
    /// One whose inputs and outputs will have these `names`.
    pub(crate) fn new<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut prefixes = (0_usize..).map(|count| format!("t{count}_"));
        let prefix = prefixes.find(|prefix| !names.clone().any(|name| name.starts_with(prefix)));
        let prefix = prefix.expect("a name rules out one prefix");
        Self { prefix, names: RefCell::default(), message: RefCell::default() }
    }

    pub(crate) fn finish(self, name: &str) -> proto::Graph {
        let name = if name.is_empty() { "model" } else { name };
        proto::Graph { name: name.into(), ..self.message.into_inner() }
    }

    fn tensor(&self, name: Option<&str>) -> Tensor<'_> {
        let mut names = self.names.borrow_mut();
        let id = names.len();
        names.push(name.map_or_else(|| format!("{}{id}", self.prefix), String::from));
        Tensor { graph: self, id, is_nearly_neutral: false }
    }

    fn name(&self, tensor: Tensor<'_>) -> String {
        self.names.borrow()[tensor.id].clone()
    }

    pub(crate) fn input(&self, name: &str, element: Element, width: usize) -> Tensor<'_> {
        self.message.borrow_mut().input.push(Port::new(name, element, "N", Some(width)));
        self.tensor(Some(name))
    }

    pub(crate) fn output(
        &self,
        name: &str,
        of: Tensor<'_>,
        element: Element,
        width: Option<usize>,
    ) {
        self.push(self.tensor(Some(name)), "", "Identity", &[of], Vec::new());
        self.message.borrow_mut().output.push(Port::new(name, element, "N", width));
    }

    /// The result of a standard `operator`.
    pub(crate) fn node(
        &self,
        operator: &str,
        inputs: &[Tensor<'_>],
        attributes: impl Into<Vec<Attribute>>,
    ) -> Tensor<'_> {
        self.push(self.tensor(None), "", operator, inputs, attributes.into())
    }

    /// The result of an `operator` of classic machine learning.
    pub(crate) fn ml_node(
        &self,
        operator: &str,
        input: Tensor<'_>,
        attributes: impl Into<Vec<Attribute>>,
    ) -> Tensor<'_> {
        self.push(self.tensor(None), proto::ML, operator, &[input], attributes.into())
    }

    fn push<'g>(
        &self,
        output: Tensor<'g>,
        domain: &str,
        operator: &str,
        inputs: &[Tensor<'_>],
        attribute: Vec<Attribute>,
    ) -> Tensor<'g> {
        self.message.borrow_mut().node.push(Node {
            input: inputs.iter().map(|&input| self.name(input)).collect(),
            output: self.name(output),
            op_type: operator.into(),
            attribute,
            domain: domain.into(),
        });
        output
    }

    /// A graph of its own, in which `body` makes one matrix of doubles from another. They have these
    /// `widths`. Its constants stay in this graph.
    pub(crate) fn inner<'g>(
        &'g self,
        widths: [usize; 2],
        body: impl FnOnce(Tensor<'g>) -> Tensor<'g>,
    ) -> proto::Graph {
        let outer = mem::take(&mut self.message.borrow_mut().node);
        let input = self.tensor(None);
        let output = body(input);
        let name = format!("{}_rows", self.name(input));
        let port = |of, width| vec![Port::new(&self.name(of), Element::Double, &name, Some(width))];
        let (input, output) = (port(input, widths[0]), port(output, widths[1]));
        let node = mem::replace(&mut self.message.borrow_mut().node, outer);
        proto::Graph { node, name, initializer: Vec::new(), input, output }
    }

    pub(crate) fn constant(&self, mut data: Data) -> Tensor<'_> {
        let tensor = self.tensor(None);
        data.name = self.name(tensor);
        self.message.borrow_mut().initializer.push(data);
        tensor
    }

    pub(crate) fn doubles(&self, shape: &[usize], cells: &[f64]) -> Tensor<'_> {
        let rounds_to = |to: f32| matches!(*cells, [it] if it as f32 == to && it != f64::from(to));
        let tensor = self.constant(Data::doubles(shape, cells.iter().copied()));
        Tensor { is_nearly_neutral: rounds_to(0.0) || rounds_to(1.0), ..tensor }
    }

    pub(crate) fn scalar(&self, value: f64) -> Tensor<'_> {
        self.doubles(&[], &[value])
    }

    /// A matrix of one row.
    pub(crate) fn row(&self, cells: &[f64]) -> Tensor<'_> {
        self.doubles(&[1, cells.len()], cells)
    }

    pub(crate) fn matrix(&self, cells: ArrayView2<'_, f64>) -> Tensor<'_> {
        self.constant(Data::doubles(cells.shape(), cells.iter().copied()))
    }

    /// A list, such as a shape.
    pub(crate) fn integers(&self, cells: &[i64]) -> Tensor<'_> {
        self.constant(Data::integers(&[cells.len()], cells.iter().copied()))
    }

    /// A list of places or lengths.
    pub(crate) fn places(&self, places: &[usize]) -> Tensor<'_> {
        self.constant(Data::integers(&[places.len()], places.iter().map(|&place| place as i64)))
    }

    /// Some `parts`, joined along an `axis`.
    pub(crate) fn join<'g>(&'g self, axis: i64, parts: &[Tensor<'g>]) -> Tensor<'g> {
        match *parts {
            [only] => only,
            _ => self.node("Concat", parts, [Attribute::int("axis", axis)]),
        }
    }
}
