//! How well-known programs take a secret.

use SecretPosition::{
    Attached, Cookies, LastOperand, Operands, OptionValue, OracleLogin, Pair, Stdin,
};

/// One way in which some programs take a secret. Each list has spaces between its words.
pub struct SecretUsage {
    /// The programs' names.
    pub programs: &'static str,
    /// Subcommands or flags, of which the command must have one. Empty if it needs none.
    pub required_words: &'static str,
    /// Where the secret stands.
    pub position: SecretPosition,
    /// Whether the program only signs in with the secret, as opposed to storing or setting it.
    pub only_authenticates: bool,
}

/// Where a secret stands in a command.
#[derive(Clone, Copy)]
pub enum SecretPosition {
    /// It is the value of one of these options: `-p …`, `-p…`, `--password=…`.
    OptionValue(&'static str),
    /// It follows one of these in the same word.
    Attached(&'static str),
    /// It follows this character in the value of one of these options: `-u me:…`.
    Pair(&'static str, char),
    /// It is the `name=value` pairs that one of these options takes.
    Cookies(&'static str),
    /// It follows this character in each operand: `NAME=…`.
    Operands(char),
    /// It is in the first operand: `scott/…@db`.
    OracleLogin,
    /// It is the last operand, if there are at least this many.
    LastOperand(usize),
    /// It comes from `echo`, `printf`, `<<<` or a here-document.
    Stdin,
}

const MYSQL: &str = "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh \
    mysqlbinlog mariadb mariadb-dump mariadb-admin mariadb-import mariadb-check mariadb-backup";
const MONGO: &str = "mongo mongosh mongodump mongorestore mongoexport mongoimport";
const REGISTRY_CLIENTS: &str = "docker podman buildah nerdctl skopeo crane oras helm";
const LDAP: &str = "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd";

/// Options with a telling name, such as `--password`, are masked for any program. They are listed
/// here only where they are known to do nothing but authenticate.
pub const USAGES: &[SecretUsage] = &[
    authenticates_with(MYSQL, "", Attached("-p --password=")),
    authenticates_with(MONGO, "", OptionValue("-p --password")),
    authenticates_with(REGISTRY_CLIENTS, "login", OptionValue("-p --password")),
    authenticates_with("az oc cf", "login", OptionValue("-p --password")),
    authenticates_with("kubectl oc", "", OptionValue("--token")),
    authenticates_with("redis-cli valkey-cli", "", OptionValue("-a --pass")),
    authenticates_with("sqlcmd bcp mosquitto_pub mosquitto_sub unzip", "", OptionValue("-P")),
    authenticates_with("sshpass cqlsh", "", OptionValue("-p")),
    authenticates_with("twine", "upload", OptionValue("-p --password")),
    authenticates_with(LDAP, "", OptionValue("-w")),
    authenticates_with("curl", "", Pair("-u --user -U --proxy-user", ':')),
    authenticates_with("curl", "", OptionValue("--oauth2-bearer")),
    authenticates_with("wget", "", OptionValue("--password --http-password")),
    authenticates_with("smbclient", "", Pair("-U --user", '%')),
    authenticates_with("sqlplus expdp impdp", "", OracleLogin),
    authenticates_with("vault bao", "login", LastOperand(2)),
    takes_secret("http https xh", "", Pair("-a --auth", ':')),
    takes_secret("lftp", "", Pair("-u", ',')),
    takes_secret("curl", "", Cookies("-b --cookie")),
    takes_secret("redis-cli valkey-cli", "", OptionValue("AUTH auth")),
    takes_secret("mysqladmin mariadb-admin", "", OptionValue("password")),
    takes_secret("nmcli", "", OptionValue("password wifi-sec.psk")),
    takes_secret("dotnet", "nuget", OptionValue("-k")),
    takes_secret("dotnet", "user-secrets", LastOperand(4)),
    takes_secret("pulumi", "--secret", LastOperand(4)),
    takes_secret("mc", "alias", LastOperand(6)),
    takes_secret("zip", "", OptionValue("-P")),
    takes_secret("7z 7za rar unrar", "", Attached("-p")),
    takes_secret("ssh-keygen", "", OptionValue("-N -P")),
    takes_secret("openssl", "enc", OptionValue("-k -K")),
    takes_secret("security", "add-generic-password add-internet-password", OptionValue("-w")),
    takes_secret("security", "unlock-keychain create-keychain", OptionValue("-p")),
    takes_secret(
        "ConvertTo-SecureString",
        "-AsPlainText",
        OptionValue("ConvertTo-SecureString -String"),
    ),
    takes_secret("htpasswd", "-b", LastOperand(2)),
    takes_secret("rabbitmqctl", "add_user change_password", LastOperand(3)),
    takes_secret("ngrok", "authtoken add-authtoken", LastOperand(2)),
    takes_secret("cargo", "login", LastOperand(2)),
    takes_secret("kubectl oc", "secret", Pair("--from-literal", '=')),
    takes_secret("gh az", "secret", OptionValue("-b --body --value")),
    takes_secret("aws", "put-parameter", OptionValue("--value")),
    takes_secret("aws", "secretsmanager", OptionValue("--secret-string")),
    takes_secret("vault bao", "put patch", Operands('=')),
    takes_secret("fly flyctl supabase doppler", "secrets", Operands('=')),
    takes_secret(REGISTRY_CLIENTS, "--password-stdin", Stdin),
    takes_secret("gh", "--with-token secret", Stdin),
    takes_secret("docker podman wrangler gcloud", "secret secrets", Stdin),
    takes_secret("vault bao", "login", Stdin),
    takes_secret("gpg", "--passphrase-fd", Stdin),
    takes_secret("sudo", "-S --stdin", Stdin),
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

const fn authenticates_with(
    programs: &'static str,
    needs: &'static str,
    place: SecretPosition,
) -> SecretUsage {
    SecretUsage { programs, required_words: needs, position: place, only_authenticates: true }
}

const fn takes_secret(
    programs: &'static str,
    needs: &'static str,
    place: SecretPosition,
) -> SecretUsage {
    SecretUsage { programs, required_words: needs, position: place, only_authenticates: false }
}
