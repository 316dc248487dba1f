//! NumPy's `.npy`.

#[cfg(feature = "npy")]
mod header;

#[cfg(feature = "npy")]
pub(super) use header::layout;

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"\x93NUMPY")
}

#[cfg(not(feature = "npy"))]
pub(super) fn layout(stream: &mut super::Stream<'_>) -> crate::Result<super::array::Layout> {
    let reason = "this is a .npy file, which is read only with the feature `npy`";
    Err(crate::Error::in_file(stream.name(), reason))
}
