//! Links the system's OpenBLAS, if the feature asks for it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "openblas")]
    if pkg_config::probe_library("openblas").is_err() {
        // The linker may find it all the same, and names it if not.
        println!("cargo::rustc-link-lib=openblas");
    }
}
