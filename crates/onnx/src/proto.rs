//! The messages of `onnx.proto` that we write, with only the fields that we set.

use prost::Message;

/// The domain of the operators of classic machine learning.
pub(crate) const ML: &str = "ai.onnx.ml";

#[derive(Message)]
pub(crate) struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(string, tag = "2")]
    producer_name: String,
    #[prost(string, tag = "3")]
    producer_version: String,
    #[prost(message, required, tag = "7")]
    graph: Graph,
    #[prost(message, repeated, tag = "8")]
    opset_import: Vec<Opset>,
    #[prost(message, repeated, tag = "14")]
    metadata_props: Vec<Entry>,
}

impl Model {
    pub(crate) fn new(graph: Graph, metadata: &[(&str, String)]) -> Self {
        // `ScatterElements` adds from opset 16 on, and trees have double thresholds from opset 3 on.
        let opsets =
            [("", 16), (ML, 3)].map(|(name, version)| Opset { domain: name.into(), version });
        let entry =
            |(key, value): &(&str, String)| Entry { key: (*key).into(), value: value.clone() };
        Self {
            ir_version: 8,
            producer_name: "learnable".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            graph,
            opset_import: opsets.into(),
            metadata_props: metadata.iter().map(entry).collect(),
        }
    }
}

#[derive(Message)]
struct Opset {
    #[prost(string, required, tag = "1")]
    domain: String,
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, required, tag = "2")]
    value: String,
}

#[derive(Message)]
pub(crate) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub(crate) node: Vec<Node>,
    #[prost(string, tag = "2")]
    pub(crate) name: String,
    #[prost(message, repeated, tag = "5")]
    pub(crate) initializer: Vec<Data>,
    #[prost(message, repeated, tag = "11")]
    pub(crate) input: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub(crate) output: Vec<Port>,
}

#[derive(Message)]
pub(crate) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub(crate) input: Vec<String>,
    #[prost(string, tag = "2")]
    pub(crate) output: String,
    #[prost(string, tag = "4")]
    pub(crate) op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub(crate) attribute: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub(crate) domain: String,
}

#[derive(Message)]
pub(crate) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(string, optional, tag = "4")]
    s: Option<String>,
    #[prost(message, optional, tag = "5")]
    t: Option<Data>,
    #[prost(message, optional, tag = "6")]
    g: Option<Graph>,
    #[prost(float, repeated, tag = "7")]
    floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    strings: Vec<String>,
    /// Which of those is set.
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    fn empty(name: &str, kind: i32) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    pub(crate) fn int(name: &str, value: i64) -> Self {
        Self { i: Some(value), ..Self::empty(name, 2) }
    }

    pub(crate) fn string(name: &str, value: &str) -> Self {
        Self { s: Some(value.into()), ..Self::empty(name, 3) }
    }

    pub(crate) fn tensor(name: &str, value: Data) -> Self {
        Self { t: Some(value), ..Self::empty(name, 4) }
    }

    pub(crate) fn graph(name: &str, value: Graph) -> Self {
        Self { g: Some(value), ..Self::empty(name, 5) }
    }

    pub(crate) fn floats(name: &str, floats: Vec<f32>) -> Self {
        Self { floats, ..Self::empty(name, 6) }
    }

    pub(crate) fn ints(name: &str, ints: Vec<i64>) -> Self {
        Self { ints, ..Self::empty(name, 7) }
    }

    pub(crate) fn strings(name: &str, strings: Vec<String>) -> Self {
        Self { strings, ..Self::empty(name, 8) }
    }
}

/// `TensorProto.DataType`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Element {
    Single = 1,
    Byte = 2,
    Integer = 7,
    Text = 8,
    Flag = 9,
    Double = 11,
}

/// `TensorProto`.
#[derive(Message)]
pub(crate) struct Data {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, repeated, tag = "6")]
    string_data: Vec<String>,
    #[prost(string, tag = "8")]
    pub(crate) name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

impl Data {
    fn raw(element: Element, shape: &[usize], raw_data: Vec<u8>) -> Self {
        let dims = shape.iter().map(|&length| length as i64).collect();
        Self { dims, data_type: element as i32, raw_data, ..Self::default() }
    }

    pub(crate) fn doubles(shape: &[usize], cells: impl IntoIterator<Item = f64>) -> Self {
        Self::raw(Element::Double, shape, cells.into_iter().flat_map(f64::to_le_bytes).collect())
    }

    pub(crate) fn integers(shape: &[usize], cells: impl IntoIterator<Item = i64>) -> Self {
        Self::raw(Element::Integer, shape, cells.into_iter().flat_map(i64::to_le_bytes).collect())
    }

    pub(crate) fn bytes(shape: &[usize], cells: Vec<u8>) -> Self {
        Self::raw(Element::Byte, shape, cells)
    }

    pub(crate) fn texts(cells: Vec<String>) -> Self {
        let empty = Self::raw(Element::Text, &[cells.len()], Vec::new());
        Self { string_data: cells, ..empty }
    }
}

/// `ValueInfoProto`: an input or an output.
#[derive(Message)]
pub(crate) struct Port {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, required, tag = "2")]
    kind: Type,
}

impl Port {
    /// One with any number of rows, which is called `rows`, and with `width` columns unless it is flat.
    pub(crate) fn new(name: &str, element: Element, rows: &str, width: Option<usize>) -> Self {
        let mut dim = vec![Dimension { value: None, name: Some(rows.into()) }];
        dim.extend(width.map(|width| Dimension { value: Some(width as i64), name: None }));
        let tensor = TensorType { element: element as i32, shape: Shape { dim } };
        Self { name: name.into(), kind: Type { tensor } }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, required, tag = "1")]
    tensor: TensorType,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, required, tag = "2")]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    value: Option<i64>,
    #[prost(string, optional, tag = "2")]
    name: Option<String>,
}
