### The built-in writer's sentences in French.
### Model-translated from en.ftl, which explains each part. No native speaker has reviewed them.

automatic = Ceci est une mise à jour automatique.

title = { $names } : { $state }{ $place }
title-dns = échecs de résolution d’adresse
title-unreachable = injoignable
title-connection_refused = connexions refusées
title-connect_timeout = délais de connexion dépassés
title-connection_reset = connexions interrompues
title-tls_expired = certificat de sécurité expiré
title-tls_name_mismatch = certificat de sécurité non concordant
title-tls_untrusted = certificat de sécurité non reconnu
title-tls_handshake = échecs de connexion sécurisée
title-response_timeout = délais de réponse dépassés
title-server_error = erreurs serveur
title-rate_limited = requêtes limitées
title-auth_rejected = accès refusé
title-unexpected_status = réponses inattendues
title-redirect_loop = boucle de redirection
title-wrong_content = contenu inattendu
title-protocol_error = réponses non valides
title-slow = réponses lentes
title-push_missed = activité planifiée en retard
title-down = panne
title-degraded = performances dégradées
title-mixed = perturbation
title-recovered = retour à la normale
title-unobserved = état actuel inconnu

dns = { $since }les connexions à { $names } échouent{ $origin }, car l’adresse ne peut pas être résolue.
unreachable = { $since }les connexions à { $names } n’aboutissent pas{ $origin }.
connection_refused = { $since }les connexions à { $names } sont refusées{ $origin }.
connect_timeout = { $since }les connexions à { $names } expirent avant d’aboutir{ $origin }.
connection_reset = { $since }les connexions à { $names } sont interrompues de façon inattendue{ $origin }.
tls_expired = { $since }les connexions sécurisées à { $names } échouent{ $origin }, car le certificat de sécurité a expiré.
tls_name_mismatch = { $since }les connexions sécurisées à { $names } échouent{ $origin }, car le certificat de sécurité ne correspond pas à l’adresse.
tls_untrusted = { $since }les connexions sécurisées à { $names } échouent{ $origin }, car le certificat de sécurité n’est pas reconnu.
tls_handshake = { $since }les connexions sécurisées à { $names } échouent{ $origin }.
response_timeout = { $since }les requêtes vers { $names } n’obtiennent pas de réponse à temps{ $origin }.
server_error = { $since }les requêtes vers { $names } échouent avec des erreurs serveur{ $status }{ $origin }.
rate_limited = { $since }les requêtes vers { $names } sont rejetées par une limite de débit{ $status }{ $origin }.
auth_rejected = { $since }les requêtes vers { $names } se heurtent à un refus d’accès{ $status }{ $origin }.
unexpected_status = { $since }les requêtes vers { $names } reçoivent des réponses inattendues{ $status }{ $origin }.
redirect_loop = { $since }les requêtes vers { $names } sont redirigées en boucle{ $origin }.
wrong_content = { $since }les requêtes vers { $names } renvoient un contenu inattendu{ $origin }.
protocol_error = { $since }les requêtes vers { $names } reçoivent des réponses non valides{ $origin }.
slow = { $since }{ $names } { $count ->
        [one] répond
       *[other] répondent
    } { $slowly }{ $place }.
push_missed = { $since }l’activité planifiée pour { $names } est en retard.
down = { $since }{ $names } ne { $count ->
        [one] fonctionne
       *[other] fonctionnent
    } pas{ $place }.
degraded = { $since }{ $names } { $count ->
        [one] fonctionne
       *[other] fonctionnent
    } en mode dégradé{ $place }.
mixed = { $since }{ $names } ne fonctionnent pas normalement{ $place }.
unaffected-elsewhere = Les autres régions ne sont pas touchées.
still-succeeds = Les requêtes aboutissent toujours.

worsened = La perturbation s’est aggravée.
changed = La situation a évolué.
reopened = La perturbation a repris.
ongoing = La perturbation se poursuit.
ongoing-for = La perturbation dure depuis { $duration }.
recovering = { $names } se { $count ->
        [one] rétablit
       *[other] rétablissent
    }, mais pas encore partout.
recovered = { $names } { $count ->
        [one] fonctionne
       *[other] fonctionnent
    } de nouveau normalement.
unobserved = L’état actuel est inconnu pour { $names }.
lasted = La perturbation a duré { $duration }.
held-open = Cet incident reste ouvert jusqu’à ce que le rétablissement se confirme.
resolved = Cet incident est résolu.

space = {" "}
list = { $first } et { $last }
list-gap = {", "}
services = { $count } { $count ->
        [one] service
       *[other] services
    }
other-services = { $count } { $count ->
        [one] autre service
       *[other] autres services
    }
since = depuis { $time },{" "}
time = { $time } UTC
time-on-date = le { $date } à { $time } UTC
status = {" "}(HTTP { $code })
everywhere = {" "}dans toutes les régions
somewhere = {" "}dans certaines régions
in-areas = {" "}{ $areas }
from-areas = {" "}{ $areas }
area-whole = en { $continent }
area-part = par endroits en { $continent }
area-label = depuis { $label }
area-cities = { $area } ({ $cities })
slowly = lentement
slowly-at = lentement (environ { $latency })
slower = plus lentement que d’habitude ({ $latency } au lieu de { $typical })
times-slower = environ { $times } fois plus lentement que d’habitude ({ $latency } au lieu de { $typical })
latency-ms = { $amount } ms
latency-s = { $amount } s
decimal-mark = ,
about = environ { $amount }
seconds = { $count } { $count ->
        [one] seconde
       *[other] secondes
    }
minutes = { $count } { $count ->
        [one] minute
       *[other] minutes
    }
hours = { $count } { $count ->
        [one] heure
       *[other] heures
    }
days = { $count } { $count ->
        [one] jour
       *[other] jours
    }

place-europe = Europe
place-north_america = Amérique du Nord
place-south_america = Amérique du Sud
place-asia = Asie
place-africa = Afrique
place-oceania = Océanie
place-amsterdam = Amsterdam
place-atlanta = Atlanta
place-bogota = Bogota
place-boston = Boston
place-bucharest = Bucarest
place-buenos_aires = Buenos Aires
place-california = Californie
place-chicago = Chicago
place-dallas = Dallas
place-denver = Denver
place-frankfurt = Francfort
place-guadalajara = Guadalajara
place-hong_kong = Hong Kong
place-johannesburg = Johannesburg
place-london = Londres
place-los_angeles = Los Angeles
place-madrid = Madrid
place-miami = Miami
place-montreal = Montréal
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
place-singapore = Singapour
place-stockholm = Stockholm
place-sydney = Sydney
place-tokyo = Tokyo
place-toronto = Toronto
place-virginia = Virginie
place-warsaw = Varsovie
place-washington = Washington
