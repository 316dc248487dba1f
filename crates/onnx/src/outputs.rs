//! Gives each output its type and shape.

use learnable_core::{Error, Result, quoted};

use crate::proto::{Data, Element};
use crate::tensor::Tensor;
use crate::{Form, Output};

/// Makes the `cells` of its value an `output` of their graph.
pub(crate) fn declare(output: &Output<'_>, cells: Tensor<'_>) -> Result<()> {
    let (graph, width) = (cells.graph, output.value.width());
    let is_flat = !matches!(output.form, Form::Numbers | Form::Flags);
    if is_flat && width != 1 {
        let name = quoted(output.name);
        return Err(Error::data(format!("the output {name} takes one cell, but is given {width}")));
    }
    let cells = if width == 0 { cells.slice(1, 0..0) } else { cells };
    let (tensor, element) = match output.form {
        Form::Number => (cells.flat(), Element::Double),
        Form::Numbers => (cells, Element::Double),
        Form::Place => (cells.filled(-1.0).cast(Element::Integer).flat(), Element::Integer),
        Form::Name(names) => {
            let table = names.iter().cloned().chain([String::new(), String::new()]).collect();
            (graph.constant(Data::texts(table)).at(cells.code_places(names.len())), Element::Text)
        }
        Form::Flags => (cells.with("Equal", 0.0).map("Not"), Element::Flag),
    };
    graph.output(output.name, tensor, element, (!is_flat).then_some(width));
    Ok(())
}
