// The frame around every page, and the choice of page by address.
import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { Account, Refusal } from "./account/account";
import { Banned } from "./account/banned";
import { Entrance, isEntering } from "./account/entrance";
import { linkToken } from "./account/link";
import { checkBan, checkUser } from "./calls";
import { DesignerPage } from "./designer/designer-page";
import { loadDraft } from "./designer/draft";
import { HomePage } from "./home/home-page";
import { GamePage } from "./ladders/game-page";
import { LeaderboardPage } from "./leaderboard/leaderboard-page";
import { JoinPage } from "./quiz/pages/join";
import { QuizPage } from "./quiz/pages/quiz-page";
import { QuizSetupPage } from "./quiz/pages/setup-page";
import { fragment, paths, seatsReceived } from "./route";
import { SetupPage } from "./setup/setup-page";
import { SnakeSetupPage } from "./snake/setup-page";
import { SnakePage } from "./snake/snake-page";
import logo from "./ui/logo.svg";
import { DeadEnd, Reconnecting } from "./ui/problem";
import { isBanned, userId } from "./visitor";

const GAME_ADDRESS = /^#\/(game|quiz|snake)\/./;

/** A game's page has a notice of its own, which also covers its stream. */
const withNotice = (page: VNode): VNode => (
  <>
    <Reconnecting />
    {page}
  </>
);

function pageAt(address: string): VNode {
  const [, section = "", ...parts] = address.split("/");
  const [rest = "", more] = parts;
  switch (section) {
    case "":
      return withNotice(<HomePage />);
    case "new":
      return withNotice(<SetupPage design={loadDraft()} useDesign={rest === "design"} />);
    case "design":
      return withNotice(<DesignerPage />);
    case "game":
      return <GamePage id={rest} />;
    case "quiz":
      return rest ? <QuizPage id={rest} screen={more} /> : withNotice(<QuizSetupPage />);
    case "join":
      return withNotice(<JoinPage code={rest} />);
    case "snake":
      return rest ? (
        <SnakePage id={rest} replay={more === "replay"} />
      ) : (
        withNotice(<SnakeSetupPage />)
      );
    case "leaderboard":
      return withNotice(<LeaderboardPage address={parts} />);
    default:
      return <DeadEnd title="No such page">Nothing lives at this address.</DeadEnd>;
  }
}

function Page({ address }: { address: string }): VNode {
  const main = useRef<HTMLElement>(null);
  const [crash] = useErrorBoundary();
  useEffect(() => {
    if (GAME_ADDRESS.test(address)) checkBan();
    else checkUser();
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) {
      main.current?.focus({ preventScroll: true });
    }
  }, [address]);
  return (
    <main ref={main} tabIndex={-1}>
      <Refusal />
      {crash ? (
        <DeadEnd title="The page stumbled">
          Your game is safe on the server. Reload to go on.
        </DeadEnd>
      ) : (
        pageAt(address)
      )}
    </main>
  );
}

export function App(): VNode {
  const address = fragment.value;
  const link = (path: string, text: string): VNode => (
    <a href={path} aria-current={address === path ? "page" : undefined}>
      {text}
    </a>
  );
  return (
    <>
      <header class="masthead">
        <a class="brand" href={paths.home}>
          <img src={logo} alt="" width={32} height={32} />
          Snakepit
        </a>
        <nav aria-label="Main">
          {link(paths.setup, "Play")}
          {link(paths.designer, "Design")}
          {link(paths.snakeSetup, "Snake")}
        </nav>
        {!isEntering.value && <Account />}
      </header>
      {isEntering.value ? (
        <Entrance key={userId.value} token={linkToken.value} />
      ) : isBanned.value ? (
        <Banned key={userId.value} />
      ) : (
        <Page key={`${address} ${userId.value} ${seatsReceived.value}`} address={address} />
      )}
    </>
  );
}
