//! The derive macros of `learnable_core::setting`, which describes them. Use them from there.

mod choice;
mod declaration;
mod settings;

use proc_macro::TokenStream;
use syn::{DeriveInput, Error, parse_macro_input};

use crate::declaration::Declaration;

/// Derives `new`, `Default`, the setters, `check_domains` and the trait of this name.
#[proc_macro_derive(Settings, attributes(settings, setting))]
pub fn derive_settings(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let expansion = Declaration::read(&input).map(|declaration| settings::expand(&declaration));
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

/// Derives the trait of this name for an enum.
#[proc_macro_derive(SettingType)]
pub fn derive_setting_type(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    choice::expand(&input).unwrap_or_else(Error::into_compile_error).into()
}
