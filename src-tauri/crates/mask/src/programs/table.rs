//! The table of well-known programs and of how each takes a secret. In the examples, `…` is the
//! secret.

use SecretPosition::{
    Attached, Cookies, LastOperand, Operands, OptionValue, OracleLogin, Pair, Stdin,
};

/// One way in which some programs take a secret. Each list has spaces between its words.
pub struct SecretUsage {
    /// The programs' names.
    pub programs: &'static str,
    /// Subcommands or flags, of which the command must have one. Empty if it needs none.
    pub required_words: &'static str,
    /// Where the secret is in the command.
    pub position: SecretPosition,
    /// Whether the program only signs in with the secret, as opposed to storing or setting it.
    pub only_authenticates: bool,
}

/// Where a secret is in a command.
#[derive(Clone, Copy)]
pub enum SecretPosition {
    /// The value of one of these options: `-p …`, `-p…`, `--password=…`.
    OptionValue(&'static str),
    /// The rest of a word that starts with one of these: `-p…`.
    Attached(&'static str),
    /// The text after this character, in the value of one of these options: `-u me:…`.
    Pair(&'static str, char),
    /// The `name=value` pairs that one of these options takes: `-b session=abc`.
    Cookies(&'static str),
    /// The text after this character, in each operand: `NAME=…`.
    Operands(char),
    /// The password in the first operand: `scott/…@db`.
    OracleLogin,
    /// The last operand, if there are at least this many: `cargo login …`.
    LastOperand(usize),
    /// The input, from `echo`, `printf`, `<<<` or a here-document: `echo … | chpasswd`.
    Stdin,
}

const MYSQL: &str = "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh \
    mysqlbinlog mariadb mariadb-dump mariadb-admin mariadb-import mariadb-check mariadb-backup";
const MONGO: &str = "mongo mongosh mongodump mongorestore mongoexport mongoimport";
const REGISTRY_CLIENTS: &str = "docker podman buildah nerdctl skopeo crane oras helm";
const LDAP: &str = "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd";

/// Every known way in which a program takes a secret.
///
/// Options whose name suggests a secret, such as `--password`, are masked for any program. They are
/// listed here only where they are known to do nothing but authenticate.
pub const USAGES: &[SecretUsage] = &[
    // mysql -p…
    authenticates_with(MYSQL, "", Attached("-p --password=")),
    // mongosh -p …
    authenticates_with(MONGO, "", OptionValue("-p --password")),
    // docker login -p …
    authenticates_with(REGISTRY_CLIENTS, "login", OptionValue("-p --password")),
    // az login -p …
    authenticates_with("az oc cf", "login", OptionValue("-p --password")),
    // kubectl --token … get pods
    authenticates_with("kubectl oc", "", OptionValue("--token")),
    // redis-cli -a … ping
    authenticates_with("redis-cli valkey-cli", "", OptionValue("-a --pass")),
    // sqlcmd -P …
    authenticates_with("sqlcmd bcp mosquitto_pub mosquitto_sub unzip", "", OptionValue("-P")),
    // sshpass -p … ssh lab
    authenticates_with("sshpass cqlsh", "", OptionValue("-p")),
    // twine upload -p …
    authenticates_with("twine", "upload", OptionValue("-p --password")),
    // ldapsearch -w …
    authenticates_with(LDAP, "", OptionValue("-w")),
    // curl -u me:…
    authenticates_with("curl", "", Pair("-u --user -U --proxy-user", ':')),
    // curl --oauth2-bearer …
    authenticates_with("curl", "", OptionValue("--oauth2-bearer")),
    // wget --password …
    authenticates_with("wget", "", OptionValue("--password --http-password")),
    // smbclient //lab/share -U me%…
    authenticates_with("smbclient", "", Pair("-U --user", '%')),
    // sqlplus scott/…@db
    authenticates_with("sqlplus expdp impdp", "", OracleLogin),
    // vault login …
    authenticates_with("vault bao", "login", LastOperand(2)),
    // http -a me:… example.com
    takes_secret("http https xh", "", Pair("-a --auth", ':')),
    // lftp -u me,…
    takes_secret("lftp", "", Pair("-u", ',')),
    // curl -b session=abc
    takes_secret("curl", "", Cookies("-b --cookie")),
    // redis-cli AUTH …
    takes_secret("redis-cli valkey-cli", "", OptionValue("AUTH auth")),
    // mysqladmin password …
    takes_secret("mysqladmin mariadb-admin", "", OptionValue("password")),
    // nmcli dev wifi connect home password …
    takes_secret("nmcli", "", OptionValue("password wifi-sec.psk")),
    // dotnet nuget push a.nupkg -k …
    takes_secret("dotnet", "nuget", OptionValue("-k")),
    // dotnet user-secrets set Db:Main "…"
    takes_secret("dotnet", "user-secrets", LastOperand(4)),
    // pulumi config set --secret db …
    takes_secret("pulumi", "--secret", LastOperand(4)),
    // mc alias set lab https://example.com me …
    takes_secret("mc", "alias", LastOperand(6)),
    // zip -P … a.zip a
    takes_secret("zip", "", OptionValue("-P")),
    // 7z x -p… a.7z
    takes_secret("7z 7za rar unrar", "", Attached("-p")),
    // ssh-keygen -N …
    takes_secret("ssh-keygen", "", OptionValue("-N -P")),
    // openssl enc -k …
    takes_secret("openssl", "enc", OptionValue("-k -K")),
    // security add-generic-password -w …
    takes_secret("security", "add-generic-password add-internet-password", OptionValue("-w")),
    // security unlock-keychain -p …
    takes_secret("security", "unlock-keychain create-keychain", OptionValue("-p")),
    // ConvertTo-SecureString "…" -AsPlainText
    takes_secret(
        "ConvertTo-SecureString",
        "-AsPlainText",
        OptionValue("ConvertTo-SecureString -String"),
    ),
    // htpasswd -b users me …
    takes_secret("htpasswd", "-b", LastOperand(2)),
    // rabbitmqctl add_user me …
    takes_secret("rabbitmqctl", "add_user change_password", LastOperand(3)),
    // ngrok authtoken …
    takes_secret("ngrok", "authtoken add-authtoken", LastOperand(2)),
    // cargo login …
    takes_secret("cargo", "login", LastOperand(2)),
    // kubectl create secret generic s --from-literal=db=…
    takes_secret("kubectl oc", "secret", Pair("--from-literal", '=')),
    // gh secret set DEPLOY --body …
    takes_secret("gh az", "secret", OptionValue("-b --body --value")),
    // aws ssm put-parameter --name db --value …
    takes_secret("aws", "put-parameter", OptionValue("--value")),
    // aws secretsmanager create-secret --name db --secret-string …
    takes_secret("aws", "secretsmanager", OptionValue("--secret-string")),
    // vault kv put secret/shop db=…
    takes_secret("vault bao", "put patch", Operands('=')),
    // fly secrets set DATABASE=…
    takes_secret("fly flyctl supabase doppler", "secrets", Operands('=')),
    // echo … | docker login --password-stdin
    takes_secret(REGISTRY_CLIENTS, "--password-stdin", Stdin),
    // echo … | gh auth login --with-token
    takes_secret("gh", "--with-token secret", Stdin),
    // echo … | gcloud secrets create db --data-file=-
    takes_secret("docker podman wrangler gcloud", "secret secrets", Stdin),
    // echo … | vault login -
    takes_secret("vault bao", "login", Stdin),
    // echo … | gpg --passphrase-fd 0
    takes_secret("gpg", "--passphrase-fd", Stdin),
    // echo … | sudo -S apt update
    takes_secret("sudo", "-S --stdin", Stdin),
    // echo … | chpasswd
    takes_secret("chpasswd passwd smbpasswd kinit", "", Stdin),
];

/// Programs whose own options end at their first operand, each with its options that take a value.
/// In `sshpass -e ssh -p 22`, the `-p` is not one of `sshpass`.
pub const OPTIONS_COME_FIRST: &[(&str, &str)] = &[
    ("sshpass", "-p -f -d -P"),
    ("sudo", "-u -g -p"),
    ("redis-cli", REDIS_VALUE_OPTIONS),
    ("valkey-cli", REDIS_VALUE_OPTIONS),
];
const REDIS_VALUE_OPTIONS: &str =
    "-h -p -s -a -u -n -r -i -d -t --user --pass --cacert --cert --key --sni";

/// Declares a usage in which the program only signs in with the secret, so that a phone may approve
/// the masked command.
const fn authenticates_with(
    programs: &'static str,
    required_words: &'static str,
    position: SecretPosition,
) -> SecretUsage {
    SecretUsage { programs, required_words, position, only_authenticates: true }
}

/// Declares a usage in which the program may store, set or otherwise act on the secret.
const fn takes_secret(
    programs: &'static str,
    required_words: &'static str,
    position: SecretPosition,
) -> SecretUsage {
    SecretUsage { programs, required_words, position, only_authenticates: false }
}
