//! Macros that declare the types which are written as plain text: word enums and hex ids.

/// Implements `Serialize` and `Deserialize` for a type through its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Declares an enum whose values are written as lower-case words, and parsed in any letter case.
///
/// In `Name as "field" { Variant = "word" }`, `"field"` is what a parse error calls the value.
/// Doc comments may precede the name and each variant. One variant must be `#[default]`.
macro_rules! word_enum {
    ($(#[$doc:meta])* $name:ident as $field:literal {
        $($(#[$attribute:meta])* $variant:ident = $word:literal),+ $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        pub enum $name { $($(#[$attribute])* $variant),+ }

        impl $name {
            /// Returns the word that stands for this value in JSON, in SQL and on the command line.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::ValidationError;

            fn from_str(text: &str) -> Result<Self, crate::ValidationError> {
                match text.trim().to_ascii_lowercase().replace('-', "_").as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => {
                        let words = [$($word),+].join(", ");
                        let reason = format!("{} must be one of {words}", $field);
                        Err(crate::ValidationError::new(reason))
                    }
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

/// Declares a distinct type of id, which wraps an [`Id128`](crate::Id128).
///
/// Doc comments may precede the name. A line that describes the text form is added to them.
macro_rules! hex_id {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        /// It is written as 32 lowercase hex digits.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[cfg_attr(feature = "openapi", schema(value_type = String, pattern = "^[0-9a-f]{32}$"))]
        pub struct $name(crate::Id128);

        impl $name {
            /// Makes an id from 16 bytes, which are usually random.
            pub fn from_bytes(bytes: [u8; 16]) -> Self {
                Self(crate::Id128::from_bytes(bytes))
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::ValidationError;

            fn from_str(text: &str) -> Result<Self, crate::ValidationError> {
                text.parse().map(Self)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}
