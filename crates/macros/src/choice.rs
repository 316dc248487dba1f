//! `SettingType` for an enum: a plain variant is a word, and one with a value is that value.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, LitStr, Result, Token, Variant};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Enum(choices) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "only an enum can derive `SettingType`"));
    };
    if let Some(case) = serde_text(&input.attrs, "rename_all")?.filter(|it| it != "kebab-case") {
        let reason = format!("a setting's words are in kebab case, but serde's are in {case}");
        return Err(Error::new_spanned(&input.ident, reason));
    }
    let setting = quote!(learnable_core::setting);
    let (mut kinds, mut writers, mut readers) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &choices.variants {
        let name = &variant.ident;
        match &variant.fields {
            Fields::Unit => {
                let word = word(variant)?;
                kinds.push(quote!(#setting::Kind::Word(#word)));
                writers.push(quote!(Self::#name => #setting::Value::from(#word)));
                readers.push(quote!(value.is_word(#word).then_some(Self::#name)));
            }
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                let inner = &fields.unnamed[0].ty;
                let inner = quote!(<#inner as #setting::SettingType>);
                kinds.push(quote!(#inner::kind()));
                writers.push(quote!(Self::#name(inner) => #inner::to_value(inner)));
                readers.push(quote!(#inner::from_value(value).map(Self::#name)));
            }
            _ => return Err(Error::new_spanned(name, "a variant may hold one unnamed value")),
        }
    }
    let name = &input.ident;
    Ok(quote! {
        impl #setting::SettingType for #name {
            fn kind() -> #setting::Kind {
                #setting::Kind::one_of([#(#kinds),*])
            }

            fn to_value(&self) -> #setting::Value {
                match self { #(#writers),* }
            }

            fn from_value(value: &#setting::Value) -> Option<Self> {
                None #(.or_else(|| #readers))*
            }
        }
    })
}

/// The variant's name in kebab case, unless serde renames it.
fn word(variant: &Variant) -> Result<String> {
    let mut word = String::new();
    for letter in variant.ident.to_string().chars() {
        word.extend((letter.is_uppercase() && !word.is_empty()).then_some('-'));
        word.extend(letter.to_lowercase());
    }
    Ok(serde_text(&variant.attrs, "rename")?.unwrap_or(word))
}

/// The text in `#[serde(name = "…")]`.
fn serde_text(attributes: &[Attribute], name: &str) -> Result<Option<String>> {
    let mut text = None;
    for attribute in attributes.iter().filter(|it| it.path().is_ident("serde")) {
        attribute.parse_nested_meta(|key| {
            if key.path.is_ident(name) {
                text = Some(key.value()?.parse::<LitStr>()?.value());
            } else if key.input.peek(Token![=]) {
                key.value()?.parse::<Expr>()?;
            }
            Ok(())
        })?;
    }
    Ok(text)
}
