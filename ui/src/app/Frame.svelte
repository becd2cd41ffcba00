<!-- The main window's layout: the navigation, and the page that the address names after `#/`. -->
<script lang="ts">
  import logo from "../../../icons/app.svg";
  import Icon from "../controls/Icon.svelte";
  import { trayApp } from "../tray-app";
  import { liveResource, getLive } from "./live.svelte";
  import { PAGES } from "./pages";
  import WelcomePage from "./welcome/WelcomePage.svelte";

  const live = getLive();
  const overview = liveResource("overview", (api) => api.overview());
  const summary = $derived(overview.value?.summary);
  const waiting = $derived(summary?.waiting ?? 0);
  // More agents may be waiting than the broker knows of: a machine is out of reach, or this
  // machine's agents report to another broker.
  const isInDoubt = $derived(Boolean(summary?.outOfReach.length || summary?.reportsElsewhere));
  /** The number of waiting notifications, with a question mark if there may be more. */
  const count = $derived(`${waiting || ""}${isInDoubt || live.failure ? "?" : ""}`);

  // The hash without its leading `#/`, such as `channels/new`.
  let path = $state(location.hash.slice("#/".length));
  /**
   * Counts clicks on the current page's link. Each remounts the page, which closes any open form.
   */
  let resetCount = $state(0);
  const page = $derived(PAGES.find((entry) => entry.path === path.split("/")[0]));
  const isWelcome = $derived(path.split("/")[0] === "welcome");

  // An address that names no page is redirected, once the overview shows whether this is a first
  // run. The tray app knows its own first run from an upgrade, and then names the welcome page.
  $effect(() => {
    if (page || isWelcome || !overview.value) return;
    const isFirstRun = overview.value.firstRun && !isInDoubt && !trayApp.isShowingPage;
    location.replace(isFirstRun ? "#/welcome" : "#/inbox");
  });
</script>

<svelte:window onhashchange={() => (path = location.hash.slice("#/".length))} />
<svelte:head>
  <title>{count && `(${count}) `}{page?.title ?? "Welcome"} · AgentNotify</title>
</svelte:head>

<div class="frame">
  <nav aria-label="Pages">
    <span class="brand"><img src={logo} alt="" width="26" height="26" /> AgentNotify</span>
    {#each PAGES as entry (entry.path)}
      <a
        href="#/{entry.path}"
        title={entry.title}
        onclick={() => {
          if (entry === page) resetCount += 1;
        }}
        aria-current={entry === page ? "page" : undefined}
      >
        <Icon name={entry.icon} />
        <span class="label">{entry.title}</span>
        {#if entry.path === "inbox" && count}<span class="count">{count}</span>{/if}
      </a>
    {/each}
  </nav>

  <div class="content">
    {#if live.failure}
      <p class="offline" role="alert">
        <Icon name="warning" /> AgentNotify is not answering. Reconnecting…
      </p>
    {/if}
    <!-- Any change of the hash remounts the page, so a page can read the hash just once. -->
    {#key `${path} ${resetCount}`}
      {#if page}<page.view />{:else if isWelcome}<WelcomePage />{/if}
    {/key}
  </div>
</div>

<style>
  .frame {
    display: flex;
    height: 100vh;
  }
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 2px;
    width: 196px;
    padding: var(--space-3);
    border-inline-end: 1px solid var(--line);
    background: var(--surface);
  }
  .brand,
  a,
  .offline {
    display: flex;
    align-items: center;
    gap: 10px;
  }
  .brand {
    gap: var(--space-2);
    padding: var(--space-2) var(--space-1) var(--space-4);
    font-size: var(--size-title);
    font-weight: 600;
  }
  a {
    height: 34px;
    padding: 0 10px;
    border-radius: var(--radius-small);
    color: var(--text-soft);
    font-weight: 500;
    text-decoration: none;
  }
  a:hover,
  a[aria-current] {
    background: var(--hover);
    color: var(--text);
  }
  .label {
    flex: 1;
  }
  .content {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }
  .offline {
    justify-content: center;
    padding: var(--space-2);
    background: var(--brand);
    color: var(--on-brand);
    font-weight: 500;
  }

  @media (max-width: 680px) {
    .frame {
      flex-direction: column-reverse;
    }
    nav {
      flex-direction: row;
      overflow-x: auto;
      width: auto;
      padding: var(--space-1);
      border-top: 1px solid var(--line);
      border-inline-end: 0;
    }
    .brand {
      display: none;
    }
    a {
      position: relative;
      flex: 1;
      flex-direction: column;
      gap: 2px;
      height: auto;
      padding: 6px 6px var(--space-1);
      font-size: var(--size-small);
    }
    /* There is room for every icon, but only for the name of the page that is open. */
    a:not([aria-current]) {
      justify-content: center;
    }
    a:not([aria-current]) .label {
      position: absolute;
      overflow: hidden;
      width: 1px;
      height: 1px;
      clip-path: inset(50%);
    }
    .count {
      position: absolute;
      top: 2px;
      left: calc(50% + 6px);
    }
  }
</style>
