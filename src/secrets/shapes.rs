//! Tokens that say what they are.

pub const SHORTEST_TOKEN: usize = 20;

/// A prefix, the least number of characters after it, and the token's kind.
const SHAPES: &[(&str, usize, &str)] = &[
    ("ghp_", 30, "a GitHub token"),
    ("gho_", 30, "a GitHub token"),
    ("ghu_", 30, "a GitHub token"),
    ("ghs_", 30, "a GitHub token"),
    ("ghr_", 30, "a GitHub token"),
    ("github_pat_", 30, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("sbp_", 36, "a Supabase token"),
    ("sb_secret_", 20, "a Supabase key"),
    ("sk-ant-", 30, "an Anthropic key"),
    ("sk-or-", 30, "an OpenRouter key"),
    ("sk-proj-", 30, "an OpenAI key"),
    ("sk-", 30, "an API key"),
    ("sk_live_", 20, "a Stripe key"),
    ("sk_test_", 20, "a Stripe key"),
    ("rk_live_", 20, "a Stripe key"),
    ("AIza", 35, "a Google key"),
    ("GOCSPX-", 24, "a Google client secret"),
    ("ya29.", 30, "a Google access token"),
    ("AKIA", 16, "an AWS access key"),
    ("ASIA", 16, "an AWS access key"),
    ("xoxb-", 20, "a Slack token"),
    ("xoxp-", 20, "a Slack token"),
    ("xoxc-", 20, "a Slack token"),
    ("xapp-", 20, "a Slack token"),
    ("pplx-", 40, "a Perplexity key"),
    ("ntn_", 40, "a Notion token"),
    ("secret_", 40, "a Notion token"),
    ("BSA", 26, "a Brave key"),
    ("fc-", 32, "a Firecrawl key"),
    ("figd_", 30, "a Figma token"),
    ("lin_api_", 30, "a Linear key"),
    ("hf_", 30, "a Hugging Face token"),
    ("npm_", 36, "an npm token"),
    ("pypi-", 50, "a PyPI token"),
    ("napi_", 40, "a Neon key"),
    ("tvly-", 24, "a Tavily key"),
    ("xai-", 40, "an xAI key"),
    ("gsk_", 40, "a Groq key"),
    ("ctx7sk-", 30, "a Context7 key"),
    ("sntryu_", 40, "a Sentry token"),
    ("sntrys_", 40, "a Sentry token"),
    ("ATATT", 40, "an Atlassian token"),
    ("dop_v1_", 60, "a DigitalOcean token"),
    ("shpat_", 32, "a Shopify token"),
    ("SG.", 60, "a SendGrid key"),
    ("eyJ", 40, "a JSON web token"),
];

/// The length and kind of the token that `text` starts with.
pub fn token_at<'t>(text: &'t str) -> Option<(usize, &'static str)> {
    // No shape has anything but these in its first characters, and nearly all other text does.
    let start = text.as_bytes().get(..SHORTEST_TOKEN)?;
    if !start.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')) {
        return None;
    }
    let first = start[0];
    let mut candidates = SHAPES.iter().filter(|(prefix, ..)| prefix.as_bytes()[0] == first && text.starts_with(prefix));
    candidates.find_map(|&(prefix, least, kind)| {
        let has_dots = prefix.ends_with('.') || prefix == "eyJ";
        let in_alphabet = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-' || (has_dots && c == '.');
        let body_of = |text: &'t str| text[prefix.len()..].split(|c| !in_alphabet(c)).next();
        // Judging by the start alone keeps a long run of near misses linear.
        let start = body_of(&text[..text.floor_char_boundary(128)])?;
        let is_made_of_words =
            start.contains('-') && start.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        if is_made_of_words || (start.split(['_', '-']).all(|part| part.len() < 12) && !super::looks::is_uuid(start)) {
            return None;
        }
        let body = body_of(text)?;
        let is_complete = prefix != "eyJ" || body.matches('.').count() >= 2;
        (body.len() >= least && is_complete).then_some((prefix.len() + body.len(), kind))
    })
}
