### The built-in writer's sentences in German.
### Model-translated from en.ftl, which explains each part. No native speaker has reviewed them.

automatic = Dies ist eine automatische Meldung.

title = { $names }: { $state }{ $place }
title-dns = Adressauflösung schlägt fehl
title-unreachable = nicht erreichbar
title-connection_refused = Verbindungen werden abgelehnt
title-connect_timeout = Zeitüberschreitung beim Verbinden
title-connection_reset = Verbindungsabbrüche
title-tls_expired = Sicherheitszertifikat abgelaufen
title-tls_name_mismatch = Sicherheitszertifikat passt nicht
title-tls_untrusted = Sicherheitszertifikat nicht vertrauenswürdig
title-tls_handshake = sichere Verbindungen schlagen fehl
title-response_timeout = Zeitüberschreitung bei Anfragen
title-server_error = Serverfehler
title-rate_limited = Anfragen werden gedrosselt
title-auth_rejected = Zugriff wird verweigert
title-unexpected_status = unerwartete Antworten
title-redirect_loop = Weiterleitungsschleife
title-wrong_content = unerwartete Inhalte
title-protocol_error = ungültige Antworten
title-slow = langsame Antworten
title-push_missed = geplante Aktivität überfällig
title-down = Ausfall
title-degraded = eingeschränkte Leistung
title-mixed = Störung
title-recovered = funktioniert wieder
title-unobserved = aktueller Zustand unbekannt

dns = Verbindungen zu { $names }{ $origin } schlagen{ $since } fehl, weil die Adresse nicht aufgelöst werden kann.
unreachable = Verbindungen zu { $names }{ $origin } kommen{ $since } nicht zustande.
connection_refused = Verbindungen zu { $names }{ $origin } werden{ $since } abgelehnt.
connect_timeout = Verbindungen zu { $names }{ $origin } scheitern{ $since } an einer Zeitüberschreitung.
connection_reset = Verbindungen zu { $names }{ $origin } brechen{ $since } unerwartet ab.
tls_expired = sichere Verbindungen zu { $names }{ $origin } schlagen{ $since } fehl, weil das Sicherheitszertifikat abgelaufen ist.
tls_name_mismatch = sichere Verbindungen zu { $names }{ $origin } schlagen{ $since } fehl, weil das Sicherheitszertifikat nicht zur Adresse passt.
tls_untrusted = sichere Verbindungen zu { $names }{ $origin } schlagen{ $since } fehl, weil das Sicherheitszertifikat nicht vertrauenswürdig ist.
tls_handshake = sichere Verbindungen zu { $names }{ $origin } schlagen{ $since } fehl.
response_timeout = Anfragen an { $names }{ $origin } bleiben{ $since } ohne rechtzeitige Antwort.
server_error = Anfragen an { $names }{ $origin } schlagen{ $since } mit Serverfehlern{ $status } fehl.
rate_limited = Anfragen an { $names }{ $origin } werden{ $since } durch eine Drosselung abgewiesen{ $status }.
auth_rejected = Anfragen an { $names }{ $origin } werden{ $since } mit „Zugriff verweigert“ abgewiesen{ $status }.
unexpected_status = Anfragen an { $names }{ $origin } erhalten{ $since } unerwartete Antworten{ $status }.
redirect_loop = Anfragen an { $names }{ $origin } enden{ $since } in einer Weiterleitungsschleife.
wrong_content = Anfragen an { $names }{ $origin } liefern{ $since } unerwartete Inhalte.
protocol_error = Anfragen an { $names }{ $origin } erhalten{ $since } ungültige Antworten.
slow = { $names } { $count ->
        [one] antwortet
       *[other] antworten
    }{ $since }{ $place } { $slowly }.
push_missed = Die geplante Aktivität von { $names } ist{ $since } überfällig.
down = { $names } { $count ->
        [one] funktioniert
       *[other] funktionieren
    }{ $since }{ $place } nicht.
degraded = { $names } { $count ->
        [one] funktioniert
       *[other] funktionieren
    }{ $since }{ $place } nur eingeschränkt.
mixed = { $names } funktionieren{ $since }{ $place } nicht wie gewohnt.
unaffected-elsewhere = Andere Regionen sind nicht betroffen.
still-succeeds = Anfragen sind weiterhin erfolgreich.

worsened = Die Störung hat sich verschärft.
changed = Die Lage hat sich geändert.
reopened = Die Störung ist erneut aufgetreten.
ongoing = Die Störung dauert an.
ongoing-for = Die Störung dauert nun schon { $duration } an.
recovering = { $names } { $count ->
        [one] erholt
       *[other] erholen
    } sich, aber noch nicht überall.
recovered = { $names } { $count ->
        [one] funktioniert
       *[other] funktionieren
    } wieder normal.
unobserved = Der aktuelle Zustand von { $names } ist nicht bekannt.
lasted = Die Störung dauerte { $duration }.
held-open = Diese Meldung bleibt offen, bis der Betrieb stabil ist.
resolved = Die Störung ist beendet.

space = {" "}
list = { $first } und { $last }
list-gap = {", "}
services = { $count } { $count ->
        [one] Dienst
       *[other] Dienste
    }
other-services = { $count } weitere
since = {" "}seit { $time }
time = { $time } UTC
time-on-date = { $date }, { $time } UTC
status = {" "}(HTTP { $code })
everywhere = {" "}in allen Regionen
somewhere = {" "}in einigen Regionen
in-areas = {" "}in { $areas }
from-areas = {" "}aus { $areas }
area-whole = { $continent }
area-part = Teilen von { $continent }
area-label = { $label }
area-cities = { $area } ({ $cities })
slowly = langsam
slowly-at = langsam (etwa { $latency })
slower = langsamer als üblich ({ $latency } statt { $typical })
times-slower = etwa { $times }-mal langsamer als üblich ({ $latency } statt { $typical })
latency-ms = { $amount } ms
latency-s = { $amount } s
decimal-mark = ,
about = etwa { $amount }
seconds = { $count } { $count ->
        [one] Sekunde
       *[other] Sekunden
    }
minutes = { $count } { $count ->
        [one] Minute
       *[other] Minuten
    }
hours = { $count } { $count ->
        [one] Stunde
       *[other] Stunden
    }
days = { $count } { $count ->
        [one] Tag
       *[other] Tage
    }

place-europe = Europa
place-north_america = Nordamerika
place-south_america = Südamerika
place-asia = Asien
place-africa = Afrika
place-oceania = Ozeanien
place-amsterdam = Amsterdam
place-atlanta = Atlanta
place-bogota = Bogotá
place-boston = Boston
place-bucharest = Bukarest
place-buenos_aires = Buenos Aires
place-california = Kalifornien
place-chicago = Chicago
place-dallas = Dallas
place-denver = Denver
place-frankfurt = Frankfurt
place-guadalajara = Guadalajara
place-hong_kong = Hongkong
place-johannesburg = Johannesburg
place-london = London
place-los_angeles = Los Angeles
place-madrid = Madrid
place-miami = Miami
place-montreal = Montreal
place-mumbai = Mumbai
place-new_jersey = New Jersey
place-paris = Paris
place-phoenix = Phoenix
place-queretaro = Querétaro
place-rio_de_janeiro = Rio de Janeiro
place-san_francisco = San Francisco
place-san_jose = San Jose
place-santiago = Santiago
place-sao_paulo = São Paulo
place-seattle = Seattle
place-singapore = Singapur
place-stockholm = Stockholm
place-sydney = Sydney
place-tokyo = Tokio
place-toronto = Toronto
place-virginia = Virginia
place-warsaw = Warschau
place-washington = Washington
