// One visitor's place at one game: the game as it stands, its log, and the visitor's seat.
import { signal } from "@preact/signals";
import {
  Actor,
  type Client,
  ErrorReason,
  type Game,
  type GameEvent,
  GameStatus,
  type Move,
  MoveResult,
  type Options,
  type Player,
  type Round,
  type WatchOptions,
} from "snakepit";
import { checkUser, refusedToken, withCredentials } from "../../calls";
import { failureOf } from "../../failure";
import { recoverSeat } from "../../recover-seat";
import {
  browserSeats,
  dropHostToken,
  fateOf,
  loadSeat,
  memberToken,
  type Seat,
  saveSeat,
} from "../../seats";
import { oncePerFrame, Subscription } from "../../subscription";
import { sentences } from "../../ui/text";
import { forgetMatch } from "./match";
import { keepHere } from "./presence";
import { roundAfter } from "./race";
import { finishJoining, newHuman, takeSeat } from "./seating";
import { afterEvent, isInLobby, leaversIn, movedBy, wasUnplayed } from "./state";
import { type Exit, endWords, eventWords, exitBy, nameIn, outcomeWords, roundWords } from "./words";

/** The log keeps this many lines. A finished game's replay has every move. */
const LOG_LINES = 200;
const SPOKEN_LINES = 4;
/** No lobby has more events than this. Whoever left one is named only there. */
const LOBBY_EVENTS = 2300;
/** Bots can play faster than a browser reads. A snapshot this often bounds how far it lags. */
const EVENTS_PER_STREAM = 5000;

export interface Line {
  sequence: number;
  text: string;
  move?: Move;
}

export interface View {
  game: Game;
  /** Oldest first. */
  log: readonly Line[];
  /** The latest news since the page opened, for screen readers. */
  spoken: readonly Line[];
  /** By player, the last move to shift that piece since the page opened. */
  arrivals: ReadonlyMap<number, Move>;
  /** The game's last event, once it has been read. */
  end?: GameEvent;
  /** The buzzer's round, if this page saw it begin. */
  round?: Round;
  /** In a quiz: the events that have been read, but for changes of presence. */
  events: readonly GameEvent[];
  /** The events up to the game's newest have been read. */
  isCaughtUp: boolean;
}

export class Table {
  readonly view = signal<View | undefined>(undefined);
  readonly seat = signal<Seat>({});
  /** A join of the visitor's has had no answer yet. */
  readonly joining = signal(false);
  /** The server has turned down the host's token that the visitor had. */
  readonly isDeposed = signal(false);
  /** The visitor could have joined, or tried to, before the game started. */
  sawLobby = false;
  /** Among the events read so far, one was of a running game. */
  hasStarted = false;
  readonly subscription = new Subscription((patience, options) => this.read(patience, options));
  private latest?: View;
  private unsubscribe?: () => void;
  /** For whom the stream was opened. */
  private watching?: Seat;
  /** The last event read. It starts behind the snapshot, to fill the log. */
  private cursor = 0;
  /** Everybody who has had a seat, by id. */
  private readonly people = new Map<number, Player>();
  /** Why each player who was seen to go did so, but not those who ran out of time. */
  readonly exits = signal<ReadonlyMap<number | undefined, Exit>>(new Map());
  private readonly publish = oncePerFrame(() => {
    this.view.value = this.latest;
  });

  constructor(
    readonly id: string,
    /** Reads every event, however many there are. */
    private readonly fromTheStart = false,
  ) {}

  start(): void {
    this.subscription.start();
    this.unsubscribe = refusedToken.subscribe((token) => {
      if (token && token === loadSeat(this.id).hostToken) this.depose();
    });
  }

  stop(): void {
    this.watching = undefined;
    this.unsubscribe?.();
    this.subscription.stop();
  }

  /** The visitor goes on as a player or a spectator. The stream may have had the host's token. */
  private depose(): void {
    dropHostToken(this.id);
    this.isDeposed.value = true;
    this.takeUpSeat();
    this.subscription.reopen();
  }

  /** The visitor's player, even after leaving a game that had started. */
  get me(): Player | undefined {
    const { playerId } = this.seat.value;
    return this.view.value?.game.players.find((player) => player.playerId === playerId);
  }

  /** The visitor had a seat in the lobby, and has it no longer. */
  get isUnseated(): boolean {
    return this.seat.value.playerId !== undefined && !this.me;
  }

  /** For a quick match. One that ended with every seat taken is known only by its events. */
  get isInLobby(): boolean {
    const view = this.view.value;
    return (
      view !== undefined && (isInLobby(view.game) || (view.end !== undefined && !this.hasStarted))
    );
  }

  /** Why the visitor's seat is gone, if it is. */
  get exit(): Exit | undefined {
    return this.exits.value.get(this.seat.value.playerId);
  }

  async join(entrant = newHuman(this.latest?.game.players ?? [])): Promise<void> {
    this.joining.value = true;
    try {
      await takeSeat(this.id, entrant);
      this.takeUpSeat();
    } finally {
      this.joining.value = false;
    }
  }

  sit(seat: Seat): void {
    saveSeat(this.id, seat);
    this.takeUpSeat();
  }

  /** After a seat has been stored. */
  takeUpSeat(): void {
    const players = this.latest?.game.players ?? [];
    this.seat.value = loadSeat(this.id, ({ playerId }) =>
      players.some((it) => it.playerId === playerId && !it.left),
    );
    const { watching } = this;
    const isForAnother =
      watching && (watching.token !== this.token || watching.playerId !== this.seat.value.playerId);
    if (isForAnother && this.latest?.game.rules?.presence) this.subscription.reopen();
  }

  private get token(): string | undefined {
    return this.seat.value.token ?? memberToken(this.id);
  }

  private async read(patience: Options, options: WatchOptions): Promise<void> {
    this.watching = undefined;
    // If that is refused, a lobby has its form again.
    await finishJoining(this.id, patience).catch(() => {
      this.sawLobby = true;
    });
    await recoverSeat(this.id, patience, options.signal);
    const catchUp = (client: Client): Promise<void> => this.catchUp(client, options);
    if (!this.latest) await withCredentials(catchUp, { ...patience, token: memberToken(this.id) });
    if (!this.me) this.takeUpSeat();
    const { token } = this;
    this.watching = { token, playerId: this.seat.value.playerId };
    if (options.signal) void keepHere(() => this.unwatched(token), options.signal);
    const follow = async (client: Client): Promise<void> => {
      while (!(await this.watch(client, options))) await catchUp(client);
    };
    await withCredentials(follow, { ...patience, token });
  }

  /** The browser's seats for which a stream with `token` does not count. */
  private unwatched(token: string | undefined): { game: Game; seats: Seat[] } | undefined {
    const own = this.seat.value;
    const others = browserSeats(this.id).filter((seat) => seat.token !== token);
    return this.latest && { game: this.latest.game, seats: own.token ? others : [own, ...others] };
  }

  private async catchUp(client: Client, { signal }: WatchOptions): Promise<void> {
    const { game } = await client.games.getGame({ gameId: this.id }, { signal });
    if (!game) throw new Error("the answer holds no game");
    // A buzz and a roll make one line between them at least.
    const logStart = game.sequence - 2 * LOG_LINES;
    this.cursor = logStart > LOBBY_EVENTS && !this.fromTheStart ? logStart : 0;
    this.remember(game.players);
    // A commitment counts for most as it was first seen.
    const randomness = this.latest?.game.randomness ?? game.randomness;
    this.show({
      game: { ...game, randomness },
      log: [],
      spoken: [],
      arrivals: new Map(),
      events: [],
      isCaughtUp: false,
    });
  }

  /** Returns true at the game's end, and false if a fresh snapshot is the way on. */
  private async watch(client: Client, options: WatchOptions): Promise<boolean> {
    const afterSequence = this.cursor;
    try {
      for await (const event of client.watch(this.id, { ...options, afterSequence })) {
        if (this.latest) this.take(this.latest, event);
        if (this.cursor - afterSequence >= EVENTS_PER_STREAM && !this.fromTheStart) return false;
      }
      return true;
    } catch (thrown) {
      // The server was restored from a backup, and its story is the true one.
      if (failureOf(thrown).reason === ErrorReason.SEQUENCE_AHEAD) return false;
      throw thrown;
    }
  }

  private take(view: View, event: GameEvent): void {
    const { sequence, kind, outcome, holderId, actor } = event;
    this.cursor = sequence;
    this.hasStarted ||= event.status === GameStatus.RUNNING;
    const move = kind.case === "moved" ? kind.value : undefined;
    if (kind.case === "created") this.remember(kind.value.players);
    if (kind.case === "joined") this.remember([kind.value]);
    if (kind.case === "left" || kind.case === "startedEarly") this.noteExits(view.game, event);
    const isNew = sequence > view.game.sequence;
    const game = isNew ? afterEvent(view.game, event) : view.game;
    // The words for a finish give its place, which the move itself does not carry.
    if (move?.result === MoveResult.FINISHED) this.remember(game.players);
    const known = { ...game, players: [...this.people.values()] };
    const ending = outcome ? [endWords(known, event), outcomeWords(known, outcome, actor)] : [];
    const text = sentences(eventWords(known, event), ...ending);
    const logged = text && (kind.case !== "diceHeld" || kind.value.contenders.length > 1);
    const log = logged ? [...view.log.slice(1 - LOG_LINES), { sequence, text, move }] : view.log;
    const end = outcome && event;
    const isKept = game.rules?.quiz && kind.case !== "presenceChanged";
    const events = isKept ? [...view.events, event] : view.events;
    if (!isNew) {
      this.show({ ...view, log, end, events, isCaughtUp: sequence === game.sequence });
      return;
    }
    const began = view.game.status === GameStatus.WAITING && game.status === GameStatus.RUNNING;
    const handed =
      holderId !== undefined &&
      kind.case !== "diceHeld" &&
      (move !== undefined || holderId !== view.game.holderId);
    const news = sentences(
      text,
      began && "The game is on.",
      !outcome && game.rounds > view.game.rounds && `${roundWords(game)}.`,
      handed && `${nameIn(game, holderId)} has the dice.`,
    );
    const arrivals = new Map(view.arrivals);
    if (move) for (const playerId of movedBy(move)) arrivals.set(playerId, move);
    this.show({
      game,
      log,
      arrivals,
      end,
      events,
      isCaughtUp: true,
      round: roundAfter(event, view.round),
      spoken: [...view.spoken.slice(1 - SPOKEN_LINES), { sequence, text: news }],
    });
  }

  private noteExits(game: Game, event: GameEvent): void {
    const exit = event.kind.case === "left" ? exitBy(game, event.actor) : "away";
    const exits = leaversIn(event).map((playerId) => [playerId, exit] as const);
    this.exits.value = new Map([...this.exits.value, ...exits]);
    const isMine = exits.some(([playerId]) => playerId === this.seat.value.playerId);
    if (isMine && event.actor === Actor.TRUSTED) checkUser();
  }

  private remember(players: readonly Player[]): void {
    for (const player of players) this.people.set(player.playerId, player);
  }

  private show(view: View): void {
    const { status } = view.game;
    if (status !== this.latest?.game.status) {
      const fate = wasUnplayed(view.game) ? "gone" : status === GameStatus.OVER ? "over" : "";
      if (memberToken(this.id)) fateOf(this.id).set(fate);
      if (!isInLobby(view.game)) forgetMatch(this.id);
      this.sawLobby ||= status === GameStatus.WAITING;
    }
    this.latest = view;
    this.publish();
  }
}
