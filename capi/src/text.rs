//! Finding a probe's expression in the text of its macro's arguments.

/// The first of `arguments`, split as the preprocessor splits them: at a comma that is outside
/// parentheses, strings and character constants.
pub fn first_argument(arguments: &str) -> &str {
    let (mut depth, mut quote) = (0_u32, None);
    // An apostrophe inside a number, as in `1'000`, opens no character constant.
    let (mut in_word, mut in_number) = (false, false);
    let mut bytes = arguments.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(opening), _) => quote = quote.filter(|_| byte != opening),
            (None, b'\'') if in_number => continue,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') => depth = depth.saturating_sub(1),
            (None, b',') if depth == 0 => return arguments[..at].trim_end(),
            (None, _) => {}
        }
        let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
        in_number = is_word && if in_word { in_number } else { byte.is_ascii_digit() };
        in_word = is_word;
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::first_argument;

    #[test]
    fn only_a_comma_between_arguments_ends_the_first() {
        let expressions =
            ["n", "f(a, g(b, c))", "c == ','", r#"len("a\",(")"#, r"'\''", "1'000", "u8','"];
        for expression in expressions {
            assert_eq!(first_argument(expression), expression);
            assert_eq!(first_argument(&format!("{expression} , hook")), expression);
        }
    }
}
