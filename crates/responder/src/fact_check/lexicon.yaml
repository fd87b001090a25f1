# Every word that a model may use in public, by what it claims. Any other word is refused.
# Phrases are separated by commas, and the longest that fits wins. `fail(s|ed)` stands for fail,
# fails and failed; `a|b c` for "a c" and "b c". Places' names come from the catalogue.

meanings:
  # These say nothing alone. A word that could name a cause, a person's act, another part of the
  # product or a share of the users does not belong here.
  plain: >-
    ", ', 're, 's, 've, (, ), :, ~, “, ”, a, a lot, able, about, accordingly, across, active,
    actively, actually, additionally, advised, affected region(s), afterwards, against, ago, alike,
    alongside, already, also, am, among, an, another update, answer time(s), any, anybody, anyone,
    anything, anywhere, apparently, appear(s|ed|ing), approx, approx ., approximately, are, area,
    arisen, arose, around, arrive(s|d), arriving, as, as before, as well, at, at first, at present,
    at the moment, at this time, attempt(s|ed|ing), attempted, average, averaging, away, based, be,
    bear, bearing, became, become(s), becoming, been, been the case, began, begin(s|ning), begun,
    behavior, behaviour, being, besides, between, beyond, both, browser(s), by, call(s), came, can,
    check back, checking back, client(s), climbed, code(s), come(s), coming, commenced, commencing,
    compared, compared to|with, comparison, component, concerning, condition(s), connecting from,
    considerable, considerably, consistently, contain(s|ing), continue(s|d) to, continued,
    continuing to, could, course, current(ly), customer(s), dear, deeply, deliver(s|ed|ing),
    described, did, direction, display(s|ed|ing), disruptive, do(es), dramatically, drastically,
    during, each, earliest, effect, either, elevated, emerged, encounter(s|ed|ing), ending,
    entering, equally, especially, even, eventually, ever since, example, exhibit(s|ing), extent,
    face(s|d), faced with, facing, fairly, far, feel(s), feeling, felt, find(s), first, following,
    follows, for, for now, form, from, frustrating, frustration, further, furthermore, get(s),
    getting, give(s), given, giving, go(es|ing), gone, good news, got, gotten,
    greater than usual|normal, greatly, had to, happen(s|ed|ing), has, hassle, has|have had, have,
    having, heading to, heads up, heavily, hello, here, hi, high(er), hit(s|ting), hold(ing) at,
    how, http, https, if you, in, in addition, in effect, in place of, in response, in the meantime,
    in the same way, in total, incident, including, incoming, inconvenience, inconvenient,
    increase in, increased, indicate(s), initially, instead, instead of, interact(ing), into,
    involve(s|d), involving, is, it, its, itself, jumped, keep(s), keeping, kept, kind of, kindly,
    last, lasts, lately, later, later on, latest, leave(s), leaving, left, let, level(s), like,
    likely, likewise, listed, load times, loading times, located, location, look(s|ing),
    made to|from, make(s) requests, markedly, may, mean(s|ing), meantime, meanwhile, measured,
    median, message(s), met with, might, moment, more, moreover, much, navigating, need(s),
    nevertheless, next, no change, nonetheless, notably, note, noted, notice(s|d), noticeable,
    noticeably, now, occur(s|red|ring), of, on, ones, onward(s), opened, opening, operation(s),
    originating, otherwise, our, overall, page(s), particularly, partway, patience, people,
    performance, period, place, point, possible, present, presenting, presently, presents, pretty,
    probably, produce(s), producing, quite, rate(s), rather, rather than, reaching about|around,
    reader(s), really, receive(s|d), receiving, regarding, region(al), registering, regrettably,
    relative, rely, relying, remained, remaining, replies, reply, report(s|ed|ing), reported,
    request(s), respectively, responded with, response time(s), response(s), result(s), resulted,
    return(s|ing), right now, risen, rose, roughly, run|ran|running into, sadly, same, scope,
    seem(s), seen, send(s|ing), sending, sent, separately, service, sharply, shopper(s),
    show(s|ed|ing|n), significant(ly), similar(ly), simply, since, sincerely, sit(s|ting) at,
    situation, so far, somewhat, specifically, speed(s), stand(s|ing) at, start(s|ed|ing),
    starting from, state, status, stay(s|ed|ing), steadily, subject to, substantially, such as,
    surface(s|d), take(s|n), taken, taking, temporarily, temporary, than,
    than usual|normal|typical|expected, that, the, the past, their, them, then, there, these, they,
    the|this incident|issue|problem|disruption affecting, things, this, those, throughout this,
    throw(s|ing), time, timing, to, together, too, took, total, total of, toward(s),
    traffic from|to, tried, tries, truly, try(ing), unchanged, understanding, unfortunately,
    unusual(ly), upon, us, user(s), versus, very, very much, via, view(ing), viewer(s), visible,
    visitor(s), vs, vs ., wait(s|ing), wanting, way, went, what, where, wherever, which, whichever,
    who, whoever, whose, with us, within, worth noting, would, writing, yet, yield(s|ing), you,
    your, yourself

  # Made of allowed words, yet more than the facts hold.
  refused: >-
    all services|components, all other|our services|components, all of our services,
    high(er)|increased|elevated load|requests|use|traffic, under load, load on, working on,
    working to, more users|customers|requests than, looking into|at, not secure, our people

  # What separates one statement from the next.
  and: and, or, as well as, along with, plus
  comma: with
  but: but, while, whereas, although, though, however, ;, —, –, except, whilst
  hence: >-
    so, causing, leading|leads|led to, resulting|results in, as a result, therefore, thus,
    consequently, is|are making, which makes
  because: because, because of, due to, caused by, owing to, as a result of, cause, the result of, related to

  not: >-
    no, not, never, neither, nor, without, no longer, isn't, aren't, wasn't, weren't, doesn't,
    don't, didn't, hasn't, haven't, won't, yet to, lack
  cannot: cannot, can't, couldn't, unable, not be able, fail(s|ed|ing) to, prevent(s|ed|ing)
  if: if, when, whenever, once, until, whether, as soon as, ensure, make sure, verify, before
  will: will, 'll, should, shall, expect(s|ed|ing), soon, shortly, going to
  past: >-
    was, were, had, earlier, previous(ly), lasted, lasting, after, experienced, duration, brief(ly),
    recent
  still: still, remain(s)
  again: again, once again, once more
  as_of: as of, as at
  we: we
  # Courtesies, and all that "we" may be said to do: the responder itself does these.
  say: >-
    see(s|ing), saw, observe(s|d), observing, detect(s|ed|ing), experience(s), experiencing,
    apologize, apologise, apologies, sorry, regret, appreciate, thank(s), post(ed|ing), share(d),
    provide(d), watch(ing), let you know, keep you informed|updated|posted, to|will|'ll monitor,
    are|'re|keep|continue monitoring, continue|continuing to monitor, being monitored, closely,
    more information, as it becomes available, as they become available, is|are available here,
    we know more, we learn more, cause(s|d) you, may|has|have cause(d), things|situation change(s),
    anything changes, situation has changed, symptoms have changed, as the situation develops,
    understand, realize, realise, recognize, recognise, know this|that|how, are|'re keeping,
    have it, ask, recommend, suggest, inconvenience this may cause, this has caused,
    this may have caused, this causes, this caused, this is causing, please, try again,
    stay(s)|remain(s) open, additional information, bearing|sticking with us,
    inconvenience|disruption|trouble caused,
    sorry|apologize|apologise for the|any disruption|interruption|trouble,
    close|closing this incident, an eye on
  # As a noun it could also be a change to the product.
  update: update(s|d), update(s) will|to follow, more to follow
  know: >-
    know(n), confirm(ed|ing), information, tell, say, determine, visibility, data on|for|about,
    clear, details

  trouble: >-
    problem(s), issue(s), disrupt(ed|ion|ions), affect(s|ed|ing), impact(s|ed|ing), trouble,
    difficult(y|ies), ongoing, continue(s), continuing, persist(s|ed|ing), unresolved, impaired,
    interrupt(ed|ion|ions), symptom(s), struggling, problem(s)|issue(s)|trouble|difficulties with

  failure: >-
    fail(s|ed|ing|ure|ures), error(s|ing), down, unavailab(le|ility), outage(s), offline,
    inaccessible, unsuccessful, broken, stopped working|responding, downtime, rejected, rejecting,
    turned away, block(s|ed|ing) access, error page(s), out of service
  degraded: degraded, degradation, reduced performance
  # Denied, these mean failure.
  function: >-
    use, using, access(ed|ing), reach(ed|ing), load(s|ed|ing), respond(s|ing), answer(s|ed|ing),
    complete(d|s), completing, serve(d|s), serving, handling, processed, processing, visit(ing),
    accept(ed|ing), establish(ed|ing), go(es|ing) through, behaving, performing, behave(s),
    perform(s), finish(es|ing), get(s|ting) through, open(s), run(s)
  succeeds: >-
    succeed(s|ed|ing), successful(ly), work(s|ing), available, accessible, reachable, up, online,
    functional, functioning, usable, operating, running
  normal: normal(ly), usual(ly), typical(ly), as expected, correctly, properly, as it|they should
  # Normal, but only as something to compare with.
  yardstick: >-
    a|the|its|their usual|normal|typical, up from, baseline,
    as well as it|they normally|usually do(es), gone|risen|rose|climbed|jumped|increased from
  well: unaffected, healthy, fine, operational, stable, smoothly, okay, ok, look(s|ing) good
  recovered: >-
    recovered, recovery, restored, back, returned|return to, stopped, ended, cleared, subsided,
    resumed, has|have held, holds, fully recovered|restored|operational, is|'s over, stabilized,
    stabilised, has|have returned to
  resolved: resolved, fully resolved, closed, resolution of
  improving: recovering, improving, improved, improvement, partial(ly) recovered|recovery|restored, signs of recovery
  worse: worse, worsened, worsening, spread(ing), grown, growing, widened, expanded, escalated, additional, increasing, rising
  returned: >-
    has|have returned, recurred, recurring, recurrence, reopened, come|came back,
    error(s)|problem(s)|issue(s)|timeouts|disruption is|are back, after a short|brief recovery
  unknown: unknown, unconfirmed, unclear, uncertain

  everywhere: >-
    everywhere, global(ly), worldwide, around the world, all regions|locations|users|customers|visitors,
    every region|location, everyone, widespread, all of our regions, regardless of location|region
  somewhere: >-
    some|certain regions|locations|areas|places, part(s) of, not everywhere, not in all|every region(s),
    partial(ly), partly, one region
  several: multiple|several regions|locations
  some_users: some, a subset of, a portion of
  total: all requests|connections, every request, completely, entirely, total|full|complete|major outage, fully down|unavailable
  elsewhere: >-
    elsewhere, other regions|locations|areas|places, all other regions|locations|areas,
    everywhere|anywhere else, rest of the world, remaining regions, any|every other region(s),
    other parts of the world, everyone else
  outside: outside, apart from
  only: only, limited|confined|isolated|specific to
  throughout: throughout, all of, the whole of
  every: all, all affected

  milliseconds: ms, millisecond(s)
  seconds: s, sec(s), second(s)
  minutes: min(s), minute(s)
  hours: h, hr(s), hour(s)
  days: day(s)
  times: times, x, ×, fold
  services: services, components, of our services|components, affected services|components
  other_services: other|more|further service(s)|component(s), others, multiple|several|many services|components
  regions: regions, locations
  utc: utc, gmt
  today: today
  yesterday: yesterday
  over: over, more than, at least, above, upwards of, exceeding, just over, a little over
  under: under, less than, nearly, almost, up to, close to, just under

numbers:
  { one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
    eleven: 11, twelve: 12, fifteen: 15, twenty: 20, thirty: 30, forty: 40, fifty: 50 }

# Phrases that stand for others.
spellings:
  { twice: 2 times, double: 2 times, doubled: 2 times, tripled: 3 times, tenfold: 10 times,
    a minute: 1 minute, an hour: 1 hour, half an hour: 30 minutes, a day: 1 day,
    internal server error: server error 500, internal server errors: server error 500,
    bad gateway: error 502, gateway timeout: error 504, gateway timeouts: error 504,
    not found: error 404, forbidden: error 403, unauthorized: error 401,
    european: europe, asian: asia, african: africa, north american: north america,
    south american: south america, sao paulo: são paulo, bogota: bogotá }

# `trouble` says that something is wrong. A `topic` does not, but ties any trouble to these causes.
symptoms:
  - causes: [server_error]
    trouble: server error(s), server side error(s), 5xx
  - causes: [slow]
    trouble: >-
      slow(er|ly|ness|ed|down|downs), slowed down, sluggish, longer, lag(gy|ging),
      high(er)|elevated|increased latency|latencies, above normal|usual,
      high(er)|elevated|increased response|load time(s), higher than usual|normal
    topic: latency, latencies, quickly, fast
  - causes: [slow, push_missed]
    trouble: delay(s|ed)
  - causes: [connect_timeout, response_timeout]
    trouble: timeout(s), time(s|d) out, timing out, hang(s|ing), unresponsive, unanswered, too long
    topic: in time
  - causes: [dns, unreachable, connection_refused, connect_timeout]
    trouble: unreachable
  - causes: [dns, unreachable, connection_refused, connect_timeout, connection_reset, tls_expired,
             tls_name_mismatch, tls_untrusted, tls_handshake, protocol_error]
    topic: connect(s|ing|ion|ions|ivity)
  - causes: [connection_refused]
    trouble: connection(s) refused, refusing connections, connection refusals
  - causes: [connection_refused, rate_limited, auth_rejected]
    trouble: refused, refusing
  - causes: [connection_reset]
    trouble: reset(s|ting), drop(s|ped|ping), cut off, disconnect(s|ed|ions), closed|closing unexpectedly
  - causes: [dns]
    trouble: >-
      cannot|can't be looked up, cannot|can't be resolved|found, not resolving, not been resolving,
      failing to resolve
    topic: dns, dns|name|address resolution, lookup(s)
  - causes: [dns, tls_name_mismatch]
    topic: address(es), domain, domain name, name
  - causes: [tls_expired, tls_name_mismatch, tls_untrusted, tls_handshake]
    trouble: security warning(s)|error(s), warning(s), warn(s)
    topic: secure(ly), tls, ssl, encrypted
  - causes: [tls_expired, tls_name_mismatch, tls_untrusted]
    trouble: invalid certificate, invalid security|tls|ssl certificate, not valid
    topic: certificate(s), security certificate(s)
  - causes: [tls_expired]
    trouble: expired, expiry, out of date
  - causes: [tls_name_mismatch]
    trouble: mismatch(ed), not match(ed|ing), doesn't match
  - causes: [tls_untrusted]
    trouble: untrusted, not trusted, isn't trusted, not trust, cannot be verified
  - causes: [tls_handshake]
    topic: handshake(s)
  - causes: [rate_limited]
    trouble: rate limit(s|ed|ing), too many requests, throttled, throttling
  - causes: [auth_rejected]
    trouble: denied, denying
    topic: authentication, authorization, authorisation, permission(s)
  - causes: [redirect_loop]
    trouble: redirect(s|ed|ing|ion), loop(s|ing), too many redirects, caught in, stuck in, repeatedly redirected
  - causes: [wrong_content]
    topic: content
  - causes: [wrong_content, protocol_error, unexpected_status]
    trouble: incorrect(ly), wrong, invalid, malformed, not the expected, not returning the expected
  - causes: [wrong_content, protocol_error, unexpected_status, server_error, connection_reset]
    trouble: unexpected(ly)
  - causes: [push_missed]
    trouble: overdue, missed, late, behind schedule
    topic: schedule(d), activity, on time, job(s), task(s)
