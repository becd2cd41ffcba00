class Agentnotify < Formula
  desc "Tells you which coding agent is waiting for you (CLI and daemon)"
  homepage "@HOMEPAGE@"
  version "@VERSION@"
  license "MIT"

  on_macos do
    on_arm do
      url "@URL osx-arm64.tar.gz@"
      sha256 "@SHA256 osx-arm64.tar.gz@"
    end
    on_intel do
      url "@URL osx-x64.tar.gz@"
      sha256 "@SHA256 osx-x64.tar.gz@"
    end
  end

  on_linux do
    on_arm do
      url "@URL linux-arm64.tar.gz@"
      sha256 "@SHA256 linux-arm64.tar.gz@"
    end
    on_intel do
      url "@URL linux-x64.tar.gz@"
      sha256 "@SHA256 linux-x64.tar.gz@"
    end
  end

  def install
    bin.install "agentnotify", "agentnotifyd"
    man1.install Dir["man/*.1"]
    generate_completions_from_executable(bin/"agentnotify", "completions")
  end

  def caveats
    "To start the daemon at login, or restart it after an upgrade: agentnotify service install"
  end

  test do
    ENV["AGENTNOTIFY_HOME"] = testpath.to_s
    system bin/"agentnotify", "send", "Brewed"
    assert_match "Brewed", (testpath/"inbox.jsonl").read
  end
end
