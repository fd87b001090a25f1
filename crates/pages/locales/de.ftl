# Model-translated from en.ftl.

## The answer

headline-operational = Alle Systeme sind in Betrieb.
headline-major_outage = Ein Ausfall betrifft { $names }.
headline-partial_outage = Ein Teilausfall betrifft { $names }.
headline-degraded_performance = Leistungsprobleme betreffen { $names }.
headline-under_maintenance = Wartungsarbeiten betreffen gerade { $names }.
headline-unknown = Für { $names } liegen keine aktuellen Daten vor.
headline-maintenance = Es laufen Wartungsarbeiten.
headline-incidents = { $count ->
    [one] Es gibt einen offenen Vorfall.
   *[other] Es gibt { $count } offene Vorfälle.
}
headline-empty = Hier sind noch keine Dienste aufgeführt.
two-names = { $first } und { $second }
many-names = { $count } Dienste
tally = { $well } von { $all } Diensten in Betrieb
updated = Aktualisiert:
stale = Diese Seite ist möglicherweise veraltet. Letzter Stand:

## Components

services = Dienste
state-operational = In Betrieb
state-unknown = Keine Daten
state-under_maintenance = Wartung
state-degraded_performance = Beeinträchtigt
state-partial_outage = Teilausfall
state-major_outage = Ausfall
uptime = { $percent } verfügbar
response = Mittlere Antwortzeit: zuletzt { $latest } ms, am langsamsten Tag { $highest } ms
last-days = Die letzten { $days } Tage
days-ago = Vor { $days } Tagen
today = Heute
day-down = { $span } ausgefallen
day-degraded = { $span } beeinträchtigt
day-planned = { $span } Wartung
shade-up = Kein Ausfall
shade-brief = Kleine Störung
shade-long = Ausfall ab 5 Min.
shade-severe = Ausfall ab 1 Std. oder jetzt
shade-planned = Wartung
shade-blank = Keine Daten
uptime-rule = Die Verfügbarkeit ist der abgerundete Anteil der überwachten Zeit der letzten { $days } Tage (UTC), in dem ein Dienst nicht ausgefallen war. Beeinträchtigte Zeit zählt als verfügbar. Wartung und Zeit ohne Daten zählen nicht mit.

## Incidents and maintenance

stage-investigating = Wird untersucht
stage-identified = Ursache gefunden
stage-monitoring = Wird beobachtet
stage-resolved = Behoben
resolved-after = Behoben nach { $span }
automatic = Automatisch
affects = Betrifft { $names }
timeline = Verlauf
postmortem = Nachbericht
maintenance-running = Wartung läuft
maintenance-coming = Geplante Wartung
recent = Letzte Vorfälle
nothing-recent = Keine abgeschlossenen Vorfälle in den letzten { $days } Tagen.
history = Archiv
full-history = Ganzes Archiv
history-of = Vorfälle im { $month }
nothing-that-month = In diesem Monat wurden keine Vorfälle gemeldet.
current-status = Aktueller Status

## Ways to follow the page

get-updates = Abonnieren
subscribe = Abonnieren
choose-services = Nur für einige Dienste
by-email = Per E-Mail
by-email-text = Wir senden einen Link zur Bestätigung der Adresse. Jede Nachricht enthält einen Link zum Abbestellen.
by-webhook = Per Webhook
by-webhook-text = Signiertes JSON an Ihre Adresse, sobald der Betreiber der Seite sie freigibt.
feed = Atom-Feed
feed-text = Vorfälle und Wartung, für einen Feedreader oder einen Chat-Kanal.
calendar = Wartungskalender
calendar-text = Geplante Arbeiten, für jeden Kalender, der eine iCalendar-Adresse annimmt.
json = JSON
json-text = Der aktuelle Status, für Programme.
markdown = Markdown
markdown-text = Der aktuelle Status, für Terminals und Assistenten.
badge-status = Status
badge-uptime = Verfügbarkeit
badge-response = Antwortzeit
badge-certificate = Zertifikat
badge-domain = Domain
badge-expired = Abgelaufen
badge-incident = Offener Vorfall
powered-by = Betrieben mit Belfry
translated = Von einem Sprachmodell übersetzt.

## Dialogs

password = Passwort
password-title = Diese Seite ist privat
password-text = Geben Sie das Passwort ein, um sie zu sehen.
password-button = Weiter
wrong-password-title = Das Passwort ist falsch
wrong-password-text = Versuchen Sie es erneut oder fragen Sie den Betreiber der Seite.
missing-title = Unter dieser Adresse gibt es nichts
missing-text = Der Inhalt wurde entfernt oder der Link ist fehlerhaft.
too-many-tries-title = Zu viele Versuche
too-many-tries-text = Warten Sie einige Minuten und versuchen Sie es erneut.
unavailable-title = Das hat nicht geklappt
unavailable-text = Der Fehler liegt bei uns. Bitte versuchen Sie es gleich noch einmal.
bad-address-title = Diese Adresse ist nicht verwendbar
bad-address-text = Gehen Sie zurück, prüfen Sie sie und versuchen Sie es erneut.
check-inbox-title = Sehen Sie in Ihr Postfach
check-inbox-text = Bestätigen Sie über den Link, den wir Ihnen senden. Er gilt zwei Tage.
await-approval-title = Ihr Webhook wartet auf Freigabe
await-approval-text = Nach der Freigabe werden Nachrichten mit diesem Schlüssel signiert (Standard Webhooks). Kopieren Sie ihn jetzt: Er wird nicht erneut angezeigt.
confirm-title = Bestätigen Sie Ihr Abonnement
confirm-text = Sie erhalten eine E-Mail, wenn der Betreiber dieser Seite einen Vorfall oder eine Wartung ankündigt.
confirm-button = Bestätigen
confirmed-title = Ihr Abonnement ist aktiv
confirmed-text = Jede Nachricht enthält einen Link zum Abbestellen.
unsubscribe-title = Abbestellen?
unsubscribe-text = Sie erhalten keine Nachrichten mehr von dieser Seite.
unsubscribe-button = Abbestellen
unsubscribed-title = Sie sind abgemeldet
unsubscribed-text = Ihre Adresse wurde gelöscht.
dead-link-title = Dieser Link gilt nicht mehr
dead-link-text = Er ist abgelaufen oder wurde bereits verwendet.

## Mail

mail-confirm = Jemand hat Meldungen von { $page } an diese Adresse bestellt. Falls nicht Sie das waren, ignorieren Sie diese Nachricht.
mail-open = Zur Statusseite

## Numbers and times

list-separator = { ", " }
decimal-mark = ,
percent = { $number } %
months = Januar Februar März April Mai Juni Juli August September Oktober November Dezember
month = { $month } { $year }
day = { $day }. { $month } { $year }
moment = { $day }, { $clock } UTC
seconds = { $count } Sek.
minutes = { $count } Min.
hours = { $count } Std.
days = { $count } Tg.
