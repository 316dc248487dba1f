use learnable_core::program::{Binary, Builder, Field, Program, Reduction, Table, Value};
use learnable_core::{Column, Features, Schema};
use learnable_onnx::{Form, Output, write};
use ndarray::Array2;

use crate::judge::{Case, Cells, Tensor, judge};
use crate::trial::Trial;

const GAP: f64 = f64::NAN;

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn table(columns: impl Into<Vec<Column>>) -> (Builder, Table) {
    Builder::of_table(&Schema::new(columns.into()).unwrap())
}

/// A program whose value is its row.
fn identity(width: usize) -> (Program, Value) {
    let (mut builder, table) = Builder::of_array(width);
    let row = builder.numbers(&table).unwrap();
    (builder.finish(), row)
}

#[test]
fn levels_are_found_as_we_find_them() {
    let known = strings(&["red", " Dark Blue", "1", "2.50", "3.0", "ab", "AB", "ÉTÉ", "True"]);
    let respelt = ["RED", "Red", "Dark Blue", "dark blue", "1.0", "2.5", "3", "Ab", "été", "TRUE"];
    let seen = [known.clone(), strings(&respelt), strings(&["green", "4", " "])].concat();
    let columns = [
        Column::categorical("unread", ["a"]),
        Column::numeric("size"),
        Column::categorical("colour", &seen),
        Column::numeric("weight"),
    ];
    let cell = |(row, column): (usize, usize)| match column {
        0 => 0.0,
        _ if row == seen.len() => GAP,
        2 => row as f64,
        _ => (row * column) as f64 / 7.0,
    };
    let cells = Array2::from_shape_fn((seen.len() + 1, 4), cell);
    let rows = Features::table(cells, Schema::new(columns.to_vec()).unwrap()).unwrap();

    let (mut builder, table) = table(columns);
    let [_, Field::Number(size), Field::Category(colour), Field::Number(weight)] =
        &table.fields[..]
    else {
        panic!("the fields are those of the columns");
    };
    let filled = colour.clone().filled("red");
    let pooled = builder.pooled(colour, &known[..2], Some("1"));
    let codes = [colour, &filled, &pooled].map(|category| builder.code(category, &known));
    let of_none = builder.code(colour, &[]);
    let values = [builder.pick([*weight, codes[0], *size, of_none]), builder.pick(codes)];
    let mut trial = Trial::default();
    trial.add_table("levels", &builder.finish(), &values, &rows);
    trial.judge();
}

#[test]
fn each_form_has_its_type_and_shape_and_a_gap_is_no_class() {
    let (mut builder, table) = Builder::of_array(3);
    let scores = builder.numbers(&table).unwrap();
    let [best, top] = [Reduction::ArgMax, Reduction::Max].map(|it| builder.reduce(it, scores));
    let positive = builder.with(Binary::Exceeds, scores, [0.0]);
    let names = strings(&["no", "yes", "né 日本"]);
    let outputs = [
        Output { name: "prediction", value: best, form: Form::Name(&names) },
        Output { name: "place", value: best, form: Form::Place },
        Output { name: "top", value: top, form: Form::Number },
        Output { name: "set", value: positive, form: Form::Flags },
    ];
    let metadata = [("certificate", r#"{"bound": 0.06}"#.to_owned()), ("note", String::new())];
    let program = builder.finish();
    let model = write(&program, None, "", &outputs, &metadata).unwrap();
    assert_eq!(model, write(&program, None, "", &outputs, &metadata).unwrap());

    let rows = Tensor::of_numbers(3, [0.0, 2.0, -1.0, 1.0, 0.0, 3.0, 1.0, GAP, 0.0]);
    let case = Case { name: "forms".into(), model, inputs: vec![("x".into(), rows)] };
    let Some(verdicts) = judge(&[case]) else { return };
    let found = &verdicts[0].outputs;
    let flat = |cells| Tensor { shape: vec![3], cells };
    assert_eq!(found["prediction"], flat(Cells::Texts(strings(&["yes", "né 日本", ""]))));
    assert_eq!(found["place"], flat(Cells::Places(vec![1, 2, -1])));
    assert_eq!(
        format!("{:?}", found["top"]),
        format!("{:?}", flat(Cells::Numbers(vec![2.0, 3.0, GAP])))
    );
    let flags = [0, 1, 0, 1, 0, 1, 1, 0, 0].map(|flag| flag == 1);
    assert_eq!(found["set"], Tensor { shape: vec![3, 3], cells: Cells::Flags(flags.into()) });
    assert_eq!(verdicts[0].metadata, metadata.map(|(key, value)| (key.to_owned(), value)).into());
}

#[test]
fn a_column_may_have_any_name() {
    let own = [
        "prediction",
        "prediction_",
        "",
        "_",
        "t0_9",
        "t1_9",
        "t2_9",
        "N",
        "größe (m²)",
        "a\n/b:0",
    ];
    let (mut builder, table) = table(own.map(Column::numeric));
    let row = builder.numbers(&table).unwrap();
    let value = builder.with(Binary::Add, row, [0.5]);
    let outputs = [Output { name: "prediction", value, form: Form::Numbers }];
    let model = write(&builder.finish(), None, "names", &outputs, &[]).unwrap();

    let mut names = strings(&own);
    (names[0], names[2]) = ("prediction__".into(), "__".into());
    let input = |(name, cell): (&String, u8)| (name.clone(), Tensor::of_numbers(1, [cell.into()]));
    let case =
        Case { name: "names".into(), model, inputs: names.iter().zip(0..).map(input).collect() };
    let Some(verdicts) = judge(&[case]) else { return };
    assert_eq!(verdicts[0].inputs, names);
    let expected = Vec::from_iter((0..10).map(|cell| f64::from(cell) + 0.5));
    assert_eq!(verdicts[0].outputs["prediction"].numbers(), expected);
}

#[test]
fn outputs_that_no_file_could_have_are_refused() {
    let (program, value) = identity(2);
    let output = |name, form| Output { name, value, form };
    let good = output("y", Form::Numbers);
    let refusal = |outputs: &[_], metadata: &[_]| {
        write(&program, None, "it", outputs, metadata).unwrap_err().to_string()
    };
    assert_eq!(refusal(&[], &[]), "an ONNX model needs at least one column and one output");
    assert_eq!(refusal(&[good, good], &[]), "the output `y` is empty or repeats");
    assert_eq!(refusal(&[output("", Form::Flags)], &[]), "the output `` is empty or repeats");
    assert_eq!(
        refusal(&[output("y", Form::Place)], &[]),
        "the output `y` takes one cell, but is given 2"
    );
    let twice = [("key", String::new()), ("key", String::new())];
    assert_eq!(refusal(&[good], &twice), "the metadata key `key` is empty or repeats");
}

#[test]
#[ignore = "it takes 2 GB of memory"]
fn a_file_past_two_gigabytes_is_refused() {
    let (program, value) = identity(1);
    let padding = [("padding", String::from_utf8(vec![0; (1 << 31) - 50]).unwrap())];
    let outputs = [Output { name: "y", value, form: Form::Number }];
    let refusal = write(&program, None, "it", &outputs, &padding).map(|it| it.len()).unwrap_err();
    assert!(refusal.to_string().contains("holds at most 2 GB"), "{refusal}");
}
