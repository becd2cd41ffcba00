<!-- The page for a browser without a session. It says how to get a sign-in link. -->
<script lang="ts">
  import logo from "../../../icons/app.svg";
  import Command from "../controls/Command.svelte";
  import Problem from "../controls/Problem.svelte";

  // `refusal` is the error with which the sign-in link in the address failed, for example because
  // it had expired. It is null if the page was opened without a link.
  const { refusal }: { refusal: string | null } = $props();
</script>

<main>
  <img src={logo} alt="" width="56" height="56" />
  <h1>Sign in from your terminal</h1>
  <!-- This adds the full stop that the broker's messages lack. With null it shows nothing. -->
  <Problem text={refusal && `${refusal}.`} />
  <p>Run this where AgentNotify runs. It gives you a link that works once.</p>
  <Command text="agentnotify ui" />
  <p class="note">From elsewhere, forward its port with <code>ssh -L</code> first.</p>
</main>

<style>
  main {
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: var(--space-3);
    max-width: 400px;
    min-height: 90vh;
    margin: auto;
    padding: var(--space-4);
    text-align: center;
  }
  h1 {
    font-size: var(--size-page);
    font-weight: 600;
  }
</style>
