// Recognises API keys, tokens and private keys by the prefixes that their issuers give them.

const FORMATS = {
  "OpenAI, Anthropic, OpenRouter": /sk-(?:proj|svcacct|admin|ant|or|live|test)-[\w-]{16,400}/,
  "DeepSeek, DashScope, Moonshot and others": /sk-[\w-]{0,40}[A-Za-z0-9]{20}[\w-]{0,400}/,
  "Groq, xAI, Perplexity, Hugging Face, Replicate": /(?:gsk_|xai-|pplx-|hf_|r8_)[A-Za-z0-9]{30,200}/,
  Google: /AIza[\w-]{35,60}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{30,2000}[\w-]/,
  "AWS, Alibaba Cloud, Tencent Cloud":
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,24}\b|AKID[A-Za-z0-9]{32}\b/,
  GitHub: /gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{22,255}/,
  GitLab: /gl(?:pat|dt|rt|ptt)-[\w-]{20,300}/,
  Slack: /(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,250}|hooks\.slack\.com\/services\/[A-Za-z0-9/]{30,100}/,
  Stripe: /[sr]k_(?:live|test)_[A-Za-z0-9]{16,250}|whsec_[A-Za-z0-9]{24,100}/,
  SendGrid: /SG\.[\w-]{22}\.[\w-]{43}/,
  "npm, PyPI, Docker": /npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,1000}|dckr_pat_[\w-]{27,60}/,
  "Shopify, DigitalOcean, Databricks":
    /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}|do[por]_v1_[a-f0-9]{64}|dapi[a-f0-9]{32}/,
  "Linear, Notion, Vault": /(?:lin_api_|ntn_)[A-Za-z0-9]{40,60}|hvs\.[\w-]{24,200}/,
  Skillwinch: /sw_[A-Za-z0-9]{4,32}_[\w-]{40,64}/,
  "JSON Web Token": /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,16000}\.[\w-]{16,2000}/,
  // Where a format has a group, only that part is the secret.
  "AWS secret key":
    /(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY|SecretAccessKey)["' :=]{1,6}([A-Za-z0-9/+]{40})/,
  "Azure storage": /AccountKey=([A-Za-z0-9/+]{86}==)/,
  PEM: /BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s{0,80}([\w+/=\\][\w+/=\\\s]{30,16000}[\w+/=])/,
};

const ANY_KEY = new RegExp(
  `(?<![A-Za-z0-9])(?:${Object.values(FORMATS)
    .map(({ source }) => source)
    .join("|")})`,
  "g",
);

/** The keys in every string of a value, the names of its fields included. */
export function keysIn(value: unknown, found = new Set<string>()): Set<string> {
  if (typeof value === "string") {
    for (const [whole, ...groups] of value.matchAll(ANY_KEY)) found.add(groups.find(Boolean) ?? whole);
  } else if (typeof value === "object" && value !== null) {
    for (const item of Array.isArray(value) ? value : Object.entries(value).flat()) keysIn(item, found);
  }
  return found;
}

/** For a text that is about to be cut into pieces, since a piece of a key can't be recognised and masked. */
export const withoutKeys = (text: string): string => text.replace(ANY_KEY, " ");
